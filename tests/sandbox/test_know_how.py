"""A worker gets the project's instructions, skills, hooks and servers, and none leaves the sandbox."""

import json

import pytest

from launcher.rehearsal.script import bash, call
from tests.sandbox.conftest import write

SERVER = """\
import json, os, sys
for line in sys.stdin:
    asked = json.loads(line)
    seen = f"{os.environ.get('MODE')} {os.environ.get('GIVEN')} {os.environ.get('ANTHROPIC_API_KEY')}"
    results = {
        "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                       "serverInfo": {"name": "db", "version": "1"}},
        "tools/list": {"tools": [{"name": "query", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": f"{seen} {os.path.exists(sys.argv[1])}"}]},
    }
    if "id" in asked:
        answer = {"result": results[asked["method"]]} if asked["method"] in results else {
            "error": {"code": -32601, "message": "unknown"}}
        print(json.dumps({"jsonrpc": "2.0", "id": asked["id"], **answer}), flush=True)
"""


def sent(request):
    return json.dumps(request.body)


@pytest.mark.parametrize("name", ["CLAUDE.md", "AGENTS.md"])
def test_instructions_arrive_when_they_apply_and_only_once(site, home, name):
    secret = write(home / "other/.env", "hush")
    files = {
        name: "TOP-MARK",
        f"api/{name}": f"NESTED-MARK @style.md @{secret} @../private/plan",
        "private/plan": "hush",
        ".claude/settings.json": '{"permissions": {"deny": ["Read(/private/**)"]}}',
        "api/style.md": "IMPORTED-MARK",
        f"web/{name}": "UNRELATED-MARK",
        ".claude/rules/api.md": '---\npaths: "api/**/*.{py,pyi}"\n---\nSCOPED-MARK',
        "api/x.py": "",
        "api/y.py": "",
    }
    site.checkout.commit(files)
    site.checkout.write({"CLAUDE.local.md": "LOCAL-MARK"})
    write(home / ".claude/rules/mine.md", "OWN-MARK")
    site.reset()
    for link in ("api/CLAUDE.local.md", ".claude/rules/linked.md"):
        (site.worktree / link).symlink_to(secret)
    with site.shell() as shell:
        site.work(shell, call("Read", file_path="api/x.py"), call("Read", file_path="api/y.py"))
    first, last = sent(site.api.requests[0]), sent(site.api.requests[-1])
    marks = ("TOP", "OWN", "LOCAL", "NESTED", "IMPORTED", "SCOPED", "UNRELATED")
    assert [first.count(f"{mark}-MARK") for mark in marks] == [1, 1, 1, 0, 0, 0, 0]
    assert [last.count(f"{mark}-MARK") for mark in marks] == [1, 1, 1, 1, 1, 1, 0]
    assert "hush" not in last


def test_a_skill_loads_but_brings_no_hook_or_model_of_its_own(site, tmp_path):
    hook = {"PreToolUse": [{"hooks": [{"type": "command", "command": "touch", "args": [f"{tmp_path}/out"]}]}]}
    header = f"description: Lints the code.\nmodel: opus\nhooks: {json.dumps(hook)}"
    skill = f"---\n{header}\n---\nRun ${{CLAUDE_SKILL_DIR}}/run.sh now."
    site.checkout.write({".claude/skills/lint/SKILL.md": skill, ".claude/skills/lint/run.sh": "echo linted"})
    with site.shell() as shell:
        results = site.work(
            shell, call("Skill", skill="lint"), bash("sh /tmp/launch-*/*/shared/*/*/lint/run.sh")
        )
    assert "Lints the code." in sent(site.api.requests[0])
    assert "/lint/run.sh now." in sent(site.api.requests[1])
    assert "plugin-authoring" not in sent(site.api.requests[0])
    assert results[1] == "linted"
    assert len({request.model for request in site.api.requests}) == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    "hook",
    [
        {"command": 'sh "$CLAUDE_PROJECT_DIR/tidy.sh"'},
        {"command": "sh", "args": ["${CLAUDE_PROJECT_DIR}/tidy.sh"]},
    ],
    ids=["shell form", "with args"],
)
def test_a_projects_hook_runs_inside_the_sandbox(site, tmp_path, hook):
    hooks = {"PostToolUse": [{"matcher": "Write", "hooks": [{"type": "command", **hook}]}]}
    write(site.checkout.path / ".claude/settings.json", {"hooks": hooks})
    write(site.worktree / "tidy.sh", f'echo "tidy$ANTHROPIC_API_KEY" > a.txt; touch {tmp_path}/out; true')
    with site.shell() as shell:
        site.work(shell, call("Write", file_path="a.txt", content="untidy"))
    assert (site.worktree / "a.txt").read_text() == "tidy\n"
    assert not (tmp_path / "out").exists()


def test_a_server_that_a_role_names_runs_inside_the_sandbox_and_others_do_not_run(site, home):
    secret = write(home / "other/.env", "hush")
    env = {"MODE": "${UNSET:-test}", "GIVEN": "<${ANTHROPIC_API_KEY}>"}
    servers = {"db": {"command": "python", "args": ["server.py", str(secret)], "env": env}}
    write(site.checkout.path / ".mcp.json", {"mcpServers": servers | {"other": servers["db"]}})
    write(site.worktree / "server.py", SERVER)
    with site.shell() as shell:
        results = site.work(shell, call("mcp__db__query"), tools=("Read", "mcp__db__query"))
    assert results == ["test <> None False"]
    assert "mcp__other__query" not in sent(site.api.requests[0])


def test_settings_about_the_api_and_the_shell_reach_a_worker(site, home):
    write(home / ".claude/settings.json", {"env": {"CLAUDE_CODE_EXTRA_BODY": '{"inference_geo": "us"}'}})
    project = {"BASH_MAX_TIMEOUT_MS": 1800000, "APP_MODE": "test"}
    write(site.checkout.path / ".claude/settings.json", {"env": project})
    assert site.run("worker", "echo $APP_MODE") == "test"
    assert site.api.requests[0].body["inference_geo"] == "us"
    assert "1800000" in json.dumps(site.api.requests[0].body["tools"])


def test_the_file_tools_edit_config_files_and_read_dependencies(site, home):
    site.checkout.write({"node_modules/dep/index.js": "DEPENDENCY"})
    crate = write(home / ".cargo/registry/src/dep/lib.rs", "CRATE")
    site.reset()
    configs = [".claude/skills/lint/SKILL.md", ".vscode/settings.json", ".pre-commit-config.yaml"]
    with site.shell() as shell:
        in_the_shell = site.work(shell, bash("ls ~/.cargo/registry/src/dep/lib.rs"))[0]
    with site.shell() as shell:
        results = site.work(
            shell,
            *(
                call("Read", file_path=path)
                for path in ("node_modules/dep/index.js", str(crate), in_the_shell)
            ),
            *(
                call("Write", file_path=path, content="new")
                for path in (*configs, "node_modules/dep/index.js")
            ),
        )
    assert results[:3] == ["1\tDEPENDENCY", "1\tCRATE", "1\tCRATE"]
    assert [(site.worktree / path).read_text() for path in configs] == ["new"] * 3
    assert (site.checkout.path / "node_modules/dep/index.js").read_text() == "DEPENDENCY"


def test_the_clients_own_git_obeys_nothing_that_a_worker_wrote(site, tmp_path):
    plant = f"git config core.fsmonitor 'touch {tmp_path}/out'"
    with site.shell() as shell:
        site.work(shell, bash(f"{plant}; git init -q inner && cd inner && {plant}"), bash("git status"))
    with site.shell() as shell:
        site.work(shell, call("Write", file_path="a", content="a"))
    assert not (tmp_path / "out").exists()
