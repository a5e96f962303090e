"""`launch demo`: a goal goes through a manager and three workers. Only the model is scripted."""

import subprocess
import sys
import tempfile
from pathlib import Path

from launcher.rehearsal.api import ScriptedApi
from launcher.rehearsal.script import Reply, Request, bash, call, steps
from launcher.rehearsal.stage import scratch_env
from launcher.sandbox import unavailable

_GOAL = "Write a script that turns a title into a URL slug."
_CHECK = 'test "$(echo Hello, World | sh slug.sh)" = hello-world'
_UNITS = [
    {
        "id": "lower",
        "role": "haiku-worker",
        "task": "Add lower.sh, which lower-cases its input.",
        "check": 'test "$(echo AbC | sh lower.sh)" = abc',
        "paths": ["lower.sh"],
    },
    {
        "id": "dashes",
        "task": "Add dashes.sh, which joins words with single dashes.",
        "check": 'test "$(echo a, b | sh dashes.sh)" = a-b',
        "paths": ["dashes.sh"],
    },
    {
        "id": "slug",
        "task": "Add slug.sh, which pipes lower.sh into dashes.sh.",
        "check": _CHECK,
        "paths": ["slug.sh"],
        "after": ["lower", "dashes"],
    },
]
_TURNS = {
    "goal": [steps(call("mcp__launch__dispatch", units=_UNITS), "slug.sh is built from two filters.")],
    "lower": [steps(bash("echo 'tr A-Z a-z' > lower.sh"), "Added lower.sh.")],
    "dashes": [
        steps(bash("echo 'tr \" \" -' > dashes.sh"), "DONE. All tests pass."),
        steps(bash("echo 'tr -s \", \" --' > dashes.sh"), "The comma was kept. Fixed."),
    ],
    "slug": [steps(bash("echo 'sh lower.sh | sh dashes.sh' > slug.sh"), "Added slug.sh.")],
}


def _model(request: Request) -> Reply | str:
    return _TURNS[request.unit or ""][len(request.prompts) - 1](request)


def run() -> int:
    _say(
        "The model in this demo is scripted, so it needs no key and no network, and its costs are not real.\n"
        "The Claude Code client, git, the checks and the merges are real, in a temporary repository.\n"
        "Watch `dashes`: its worker claims success, and the launcher's own check sends it back."
    )
    flags = ["--no-sandbox"] if (cause := unavailable()) else []
    if cause:
        _say(f"\n{cause} The demo's few known commands will run without a sandbox.")
    with tempfile.TemporaryDirectory(prefix="launch-demo-") as folder, ScriptedApi(_model) as api:
        repo, env = Path(folder, "slugs"), scratch_env(api, Path(folder, "home"))
        repo.mkdir()
        Path(env["HOME"], ".gitconfig").write_text("[user]\nname = Demo\nemail = demo@example.com\n")

        def execute(program: str, *args: str) -> int:
            argv = [sys.executable, "-m", "launcher"] if program == "launch" else [program, "--no-pager"]
            return subprocess.run([*argv, *args], cwd=repo, env=env).returncode

        def show(*command: str) -> int:
            _say("\n$ " + " ".join(f"'{word}'" if " " in word else word for word in command))
            return execute(*command)

        return (
            execute("git", "-c", "init.defaultBranch=main", "init", "--quiet")
            or execute("git", "commit", "--quiet", "--allow-empty", "--message", "Start")
            or show("launch", "manager", "--batch", _GOAL, "--check", _CHECK, "--land", *flags)
            or show("git", "log", "--oneline")
            or show("launch", "audit", "--sql", "SELECT rule, role, unit FROM violations")
        )


def _say(text: str) -> None:
    print(text, flush=True)
