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
    with site.shell() as shell:
        site.work(shell, tools=listed)
    assert set(site.api.requests[0].tools) - {"DeferredToolPlaceholder"} == given


def test_the_first_request_is_small_and_carries_the_projects_instructions(site, home):
    for name in (".ssh", ".aws", ".gnupg", ".kube", ".netrc", ".npmrc", ".bashrc", ".profile", ".config/gh"):
        write(home / name, "")
    write(site.worktree / "CLAUDE.md", "Use tabs.")
    write(home / ".claude/CLAUDE.md", "Call me captain.")
    with site.shell() as shell:
        site.work(shell)
    first = site.api.requests[0]
    assert first.size < 17_000
    assert str(site.leased.seen_at) in first.system
    assert "Use tabs." in json.dumps(first.body)
    assert "captain" in json.dumps(first.body)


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
    closed = [tmp_path / "outside", worktree / "generated/a", worktree / "../beside", worktree / "out/a"]
    (worktree / "out").symlink_to(tmp_path)
    cwd = site.leased.seen_at if enabled else worktree

    def seen(path):
        return str(path).replace(str(worktree), str(cwd))

    with site.shell(enabled=enabled) as shell:
        results = site.work(
            shell,
            *(call("Read", file_path=seen(path)) for path in (*hidden, worktree / "link")),
            *(call("Write", file_path=seen(path), content="{}") for path in (*closed, worktree / "new")),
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
    env = {
        "PATH": f"{site.leased.seen_at}/bin:{os.environ['PATH']}",
        "BASH_ENV": f"{site.leased.seen_at}/startup",
    }
    monkeypatch.setenv("PATH", f"bin:{os.environ['PATH']}")
    with site.shell(env, hosts=("127.0.0.2",)) as shell:
        assert "planted" in site.work(shell, bash("git"))[0]
        for command in (shell.command("git"), shell.setup("git")):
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
def test_the_users_bashrc_never_runs(site, home, monkeypatch, who, enabled):
    write(home / ".bashrc", f"export GITHUB_TOKEN=hush PATH=/bin; touch {home}/ran")
    write(home / ".profile", f"touch {home}/ran")
    monkeypatch.setenv("SSH_CLIENT", "127.0.0.1 1 22")
    assert site.run(who, 'echo "[$GITHUB_TOKEN]$PATH"', enabled=enabled) == f"[]{os.environ['PATH']}"
    assert not (home / "ran").exists()
