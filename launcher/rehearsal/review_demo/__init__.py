"""`launch demo review`: a memo with four planted faults, reviewed by a scripted model."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from launcher.client.command import TOOL_PREFIX
from launcher.rehearsal.api import ScriptedApi
from launcher.rehearsal.script import Call, Reply, Request, Script, steps
from launcher.rehearsal.stage import scratch_env
from launcher.terminal import say

_HERE = Path(__file__).parent
_COMMAND = ("review", "memo.md", "--materials", "materials", "--authorities", "authorities")
_PLANTED = {"rent": "contradicted", "notice": "outdated", "return": "contradicted", "break": "challenged"}


def run() -> int:
    folder = Path(tempfile.mkdtemp(prefix="launch-demo-review-"))
    shutil.copytree(_HERE / "case", folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    shutil.copyfile(folder / "memo.md", folder / "materials" / "notes.txt")
    say((_HERE / "opening.txt").read_text(encoding="utf-8").format(command=" ".join(_COMMAND)))
    with ScriptedApi(_script()) as api, tempfile.TemporaryDirectory() as home:
        # The temporary folder may lie in a repository, whose rules and ledger the demo must leave alone.
        env = scratch_env(api, Path(home)) | {"GIT_CEILING_DIRECTORIES": str(folder.resolve().parent)}
        command = [sys.executable, "-m", "launcher", *_COMMAND, "--out", str(folder / "review")]
        code = subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL).returncode
    seen = [json.dumps(request.body) for request in api.requests if _role(request) == "baseline"]
    blind = not any(secret in body for body in seen for secret in ("4,200", "memo.md", "notes.txt"))
    if code != 1 or not blind or _verdicts(folder / "review") != _PLANTED:
        say("The demo did not go as planned. `launch doctor` may say why.")
        return 1
    say("\nThe scripted model tried a fabricated quote, a repealed law and a guide's words. It was told:")
    for result in (result for request in api.requests for result in request.results):
        for line in re.findall(r"(?m)^- claim .*", result):
            say(line)
    say(f"\nNone of the baseline's {len(seen)} requests held the memo's figure, its name or its copy's.")
    say(f"Open {(folder / 'review' / 'report.html').as_uri()}")
    return 0


def _script() -> Script:
    def reply(calls: list[dict[str, dict[str, object]]]) -> Reply:
        return Reply(calls=tuple(Call(TOOL_PREFIX + name, each[name]) for each in calls for name in each))

    parts = yaml.safe_load((_HERE / "script.yaml").read_text(encoding="utf-8"))
    scripts = {role: steps(*map(reply, answers), "Done.") for role, answers in parts.items()}
    return lambda request: scripts[_role(request)](request)


def _role(request: Request) -> str:
    return str(re.findall(r"You are the (\w+)\.", request.system)[0])


def _verdicts(review: Path) -> dict[str, str]:
    findings = json.loads((review / "report.json").read_bytes())["findings"]
    return {finding["claim"]: finding["verdict"] for finding in findings}
