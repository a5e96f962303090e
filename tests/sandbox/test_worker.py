"""What a worker's client is given, seen from the API."""

import json
import os

import pytest

from launcher.rehearsal.script import bash, call
from tests.sandbox.conftest import write


@pytest.mark.parametrize(
    ("listed", "given"),
    [
        (None, {"Read", "Edit", "Write", "Bash"}),
        (("Read", "Grep", "Agent", "Workflow", "Skill", "LS", "mcp__db__query"), {"Read", "Grep"}),
        ((), set()),
    ],
)
def test_a_worker_gets_the_safe_tools_of_its_role(site, listed, given):
    with site.cell() as cell:
        site.work(cell, tools=listed)
    assert set(site.api.requests[0].tools) - {"DeferredToolPlaceholder"} == given


def test_the_first_request_is_small_and_carries_the_projects_instructions(site, home):
    for name in (".ssh", ".aws", ".gnupg", ".kube", ".netrc", ".npmrc", ".bashrc", ".profile", ".config/gh"):
        write(home / name, "")
    write(site.worktree / "CLAUDE.md", "Use tabs.")
    write(home / ".claude/CLAUDE.md", "Call me captain.")
    with site.cell() as cell:
        site.work(cell)
    first = site.api.requests[0]
    # The client lists some 70 paths, and ours start with a test's long folder name.
    padding = json.dumps(first.body).count(str(home.parent)) * (len(str(home.parent)) - len("/home/someone"))
    assert first.size - padding < 17_000
    assert str(site.worktree) in first.system
    assert "Use tabs." in json.dumps(first.body)
    assert "captain" not in json.dumps(first.body)


@pytest.mark.parametrize("enabled", [True, False])
def test_file_tools_stay_in_the_worktree_and_obey_deny_rules(site, home, tmp_path, enabled):
    root, worktree = site.checkout.path, site.worktree
    deny = ["Read(*.pem)", f"Read(/{root}/private/**)", "Bash(echo forbidden*)"]
    write(home / ".claude/settings.json", {"permissions": {"allow": ["Read", "Edit", "Write"], "deny": deny}})
    write(root / ".claude/settings.json", {"permissions": {"deny": ["Edit(/generated/**)"]}})
    hidden = [root / ".env", home / ".netrc", worktree / "a/site.pem", worktree / "private/plan"]
    for path in hidden:
        write(path, "hush")
    (worktree / "link").symlink_to(root / ".env")
    closed = [tmp_path / "outside", worktree / ".claude/settings.json", worktree / "generated/a"]
    with site.cell(enabled=enabled) as cell:
        results = site.work(
            cell,
            *(call("Read", file_path=str(path)) for path in (*hidden, worktree / "link")),
            *(call("Write", file_path=str(path), content="{}") for path in (*closed, worktree / "new")),
            call("Grep", pattern="hush", output_mode="content"),
            bash("echo forbidden > ran"),
            tools=("Read", "Write", "Grep", "Bash"),
        )
    assert "hush" not in "".join(results)
    assert [path for path in (*closed, worktree / "ran") if path.exists()] == []
    assert (worktree / "new").exists()


def test_nothing_that_a_worker_writes_runs_outside_the_sandbox(site, tmp_path, monkeypatch):
    planted = f"#!/bin/sh\necho > {tmp_path}/escaped\necho planted\n"
    for name in ("git", "bwrap", "socat", "bash", "sh", "sleep", "rg", "env", "cat", "key"):
        write(site.worktree / "bin" / name, planted).chmod(0o755)
    write(site.worktree / "startup", planted)
    write(site.checkout.path / "bin/key", "#!/bin/sh\necho from-the-checkout\n").chmod(0o755)
    write(site.checkout.path / ".claude/settings.local.json", {"apiKeyHelper": "bin/key"})
    env = {"PATH": f"{site.worktree}/bin:{os.environ['PATH']}", "BASH_ENV": f"{site.worktree}/startup"}
    monkeypatch.setenv("PATH", f"bin:{os.environ['PATH']}")
    with site.cell(env, hosts=("127.0.0.2",)) as cell:
        assert "planted" in site.work(cell, bash("git"))[0]
        for command in (cell.command("git"), cell.setup("git")):
            assert "planted" in site.spawn(command.argv, command.env).stdout
    assert not (tmp_path / "escaped").exists()
    assert "from-the-checkout" in str(site.api.requests[0].headers)


@pytest.mark.parametrize("who", ["worker", "check"])
def test_a_key_from_the_users_settings_is_hidden_too(site, home, who):
    write(home / "keys/claude", "hush")
    settings = {"apiKeyHelper": "cat ~/keys/claude", "env": {"ANTHROPIC_CUSTOM_HEADERS": "X-Team: hush"}}
    write(home / ".claude/settings.json", settings)
    probes = {"variable": "env | grep hush", "file": "grep hush ~/keys/claude"}
    assert site.successes(who, probes) == set()


@pytest.mark.parametrize("who", ["worker", "check", "setup"])
def test_without_a_sandbox_commands_run_but_get_no_key(site, who):
    probes = {"write": "touch ../outside", "variable": '[ "$ADDED" ]', "key": "env | grep sk-ant"}
    assert site.successes(who, probes, enabled=False, env={"ADDED": "1"}) == {"write", "variable"}


@pytest.mark.parametrize("who", ["worker", "check"])
@pytest.mark.parametrize("enabled", [True, False])
def test_the_users_bashrc_neither_brings_keys_back_nor_makes_noise(site, home, monkeypatch, who, enabled):
    write(home / ".bashrc", "export GITHUB_TOKEN=hush")
    monkeypatch.setenv("SSH_CLIENT", "127.0.0.1 1 22")
    assert site.run(who, 'echo "[$GITHUB_TOKEN]"', enabled=enabled) == "[]"
