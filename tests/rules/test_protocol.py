import subprocess

import pytest

from launcher.errors import LaunchError
from launcher.rules import Limits, load_rules
from tests.rules.support import agent, own_rules, rules_of
from tests.support import Checkout

PROTOCOL = "---\nsend_backs: 0\n---\nSend back {{send_backs}} times, in {{ report_lines }} lines.\n"


def test_packaged_rules_serve_and_an_unrelated_agents_folder_is_ignored(repo):
    repo.write({"agents/manager.md": "Notes on our sales agents.\n"})
    rules = rules_of(repo)
    assert rules.limits == Limits()
    assert rules.prompt(rules.role("manager")).count("# Dispatch protocol") == 1
    assert "Dispatch protocol" not in rules.prompt(rules.role("sonnet-worker"))
    assert rules.protected == ("launch.toml", ".claude", "protocol/dispatch.md")


def test_outside_a_repository_the_packaged_rules_serve_with_the_folders_settings(tmp_path, repo):
    (tmp_path / "launch.toml").write_text("max_usd = 2\n")
    rules = load_rules(None)
    assert (rules.config.max_usd, rules.protocol) == (2, rules_of(repo).protocol)


@pytest.mark.parametrize("saved", [PROTOCOL, "\ufeff" + PROTOCOL.replace("\n", "\r\n")])
def test_limits_are_filled_into_both_leads_prompts(repo, saved):
    repo.write(own_rules(saved))
    rules = rules_of(repo)
    assert rules.limits == Limits(send_backs=0)
    for lead in ("coordinator", "manager"):
        assert rules.prompt(rules.role(lead)).endswith("\n\nSend back 0 times, in 15 lines.\n")
    assert "agents" in rules.protected


def test_edits_after_loading_change_nothing(repo):
    repo.write(
        own_rules(PROTOCOL) | {"protocol/review.md": "Doubt.", "agents/x.md": agent("x", "protocol: review")}
    )
    rules = rules_of(repo)
    repo.write({"protocol/review.md": "Believe.", "agents/x.md": "broken"})
    assert rules.prompt(rules.role("x")) == "You help.\n\nDoubt.\n"


@pytest.mark.parametrize("case", ["sha1", "sha256", "autocrlf", "stored-with-crlf"])
def test_the_version_is_the_id_that_git_gives_the_file(tmp_path, case):
    algorithm = "sha256" if case == "sha256" else "sha1"
    subprocess.run(["git", "init", "-q", f"--object-format={algorithm}", "repo"], check=True)
    repo = Checkout(tmp_path / "repo")
    repo.git("config", "core.autocrlf", str(case == "autocrlf"))
    repo.commit(own_rules(PROTOCOL.replace("\n", "\r\n")))
    repo.git("config", "core.autocrlf", str("crlf" in case))
    assert rules_of(repo).protocol.version == repo.git("rev-parse", "HEAD:protocol/dispatch.md")


@pytest.mark.parametrize(
    ("protocol", "message"),
    [
        ("", ":1: the protocol is empty"),
        ("---\nsend_backs: 1\n---\n<!-- later -->\n", ":4: the protocol is empty"),
        ("---\nsend_back: 1\n---\nRules.", ":2: .*Did you mean `send_backs`"),
        ("---\nsolo_calls: 1\nworker_calls: 0\n---\nRules.", ":3: `worker_calls` must be a whole number"),
        ("---\nmanager_at: true\n---\nRules.", ":2: `manager_at` must be a whole number"),
        ("---\nmanager_at: 2.5\n---\nRules.", ":2: `manager_at` must be a whole number"),
        ("---\nmanager_at: 2\nmanager_at: 3\n---\nRules.", ":2: `manager_at` is set twice"),
        ("\n---\nmanager_at: 2\n---\nRules.", ":3: `manager_at` is outside the frontmatter"),
        ("---\nmanager_at: 2\nRules.", ":2: `manager_at` is outside the frontmatter"),
        ("Rules.\nStop at {{worker_call}}.", ":2: .*Did you mean `{{worker_calls}}`"),
        ("Rules.\nStop at {worker_calls}.", ":2: nothing fills"),
        ("Rules.\nStop at {{worker calls}}.", ":2: nothing fills"),
        ("Rules.\n<<<<<<< HEAD\nMore.", ":2: a merge conflict"),
        ("Rules.\n".encode("utf-16"), ":1: this is not UTF-8"),
        pytest.param("x" * 1_000_001, ":1: the file is over the limit", id="huge"),
    ],
)
def test_a_bad_protocol_is_refused_at_its_line(repo, protocol, message):
    repo.write(own_rules(protocol))
    with pytest.raises(LaunchError, match=f"^protocol/dispatch.md{message}"):
        rules_of(repo)


def test_a_protocol_cannot_be_a_link_to_a_file_outside_the_repository(repo, home):
    (home / "diary").write_text("Private.")
    (repo.path / "protocol").mkdir()
    (repo.path / "protocol/dispatch.md").symlink_to(home / "diary")
    with pytest.raises(LaunchError, match="outside the repository"):
        rules_of(repo)
