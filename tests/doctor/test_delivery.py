import json

from launcher.rules import load_rules
from tests.doctor.support import doctor, write_settings
from tests.support import launch

LEADS = {("coordinator", "lead"), ("manager", "lead")}


def test_an_edited_protocol_and_pin_arrive_and_nothing_is_left_behind(repo, home, api):
    repo.launch("init")
    protocol, worker = repo.path / "protocol/dispatch.md", repo.path / "agents/haiku-worker.md"
    protocol.write_text(protocol.read_text() + "\nAn edit that is not committed.\n")
    worker.write_text(worker.read_text().replace("effort: low", "effort: medium"))
    repo.launch("hooks", "install")
    status = repo.git("status", "--porcelain", "--ignored")

    report = doctor(repo.path, code=0)

    version = repo.git("hash-object", protocol)
    for session in [*LEADS, ("manager", "unit")]:
        assert report.arrival(*session)["protocol"] == version
    haiku = report.arrival("haiku-worker", "unit")
    assert (haiku["model"], haiku["effort"], haiku["protocol"]) == ("claude-haiku-5-5", "medium", None)
    assert report.arrival("signer", "review")["protocol"] == load_rules(None).review.version
    roles = json.loads(repo.launch("roles", "--json").stdout)
    assert {each["role"] for each in report["arrivals"]} == {role["name"] for role in roles}

    assert api.requests == []
    assert list((home / ".claude").rglob("*.jsonl")) == []
    assert not (repo.path / ".git/launch/ledger.db").exists()
    assert repo.git("status", "--porcelain", "--ignored") == status
    assert len(repo.git("worktree", "list").splitlines()) == 1


def test_outside_a_repository_the_packaged_roles_are_tried(tmp_path, api):
    lines = [line.split() for line in launch("doctor", cwd=tmp_path).stdout.splitlines()]
    assert [
        "ok",
        "coordinator",
        "lead",
        "claude-fable-5-2",
        "high",
        load_rules(None).protocol.version,
    ] in lines


def test_ninety_agent_files_start_one_client_for_each_new_pin(repo, api):
    pins = ["", "model: haiku\n", "model: claude-haiku-4-5\n"]
    repo.write(
        {
            f".claude/agents/a{n}.md": f"---\nname: a{n}\ndescription: d\n{pins[n % 3]}---\nWork."
            for n in range(90)
        }
    )

    report = doctor(repo.path, code=0)

    run = [each for each in report["arrivals"] if each["role"][1:].isdigit()]
    assert [(each["model"], len(each["stands_for"])) for each in run] == [
        ("claude-haiku-5-5", 29),
        ("claude-haiku-4-5", 29),
    ]
    assert sum(len(each["stands_for"]) for each in report["arrivals"]) == 88
    assert "sends no effort to claude-haiku-4-5" in report.said("note")
    assert "need none" in report.said("ok", "hook")


def test_settings_that_override_a_pin_or_repeat_the_protocol_show(repo, home, api):
    write_settings(home, env={"ANTHROPIC_DEFAULT_HAIKU_MODEL": "claude-opus-5-6"})
    write_settings(
        repo.path, maxEffortLevel="low", env={"ANTHROPIC_DEFAULT_FABLE_MODEL": "claude-sonnet-5-6"}
    )
    (home / ".claude/CLAUDE.md").write_text(load_rules(None).protocol.text)

    report = doctor(repo.path, code=1)

    assert report.failing == LEADS | {("haiku-worker", "unit"), ("manager", "unit")}
    lead = report.arrival("coordinator", "lead")
    assert (lead["model"], lead["effort"], lead["protocol"]) == ("claude-sonnet-5-6", "low", None)
    assert report.arrival("haiku-worker", "unit")["model"] == "claude-opus-5-6"
    for words in ("the pin is fable", "Remove maxEffortLevel", "arrived 2 times"):
        assert words in report.said("failed", "delivery")


def test_settings_that_drop_our_hooks_and_tools_show(repo, home, api):
    write_settings(home, disableAllHooks=True, deniedMcpServers=[{"serverName": "launch"}])

    report = doctor(repo.path, code=1)

    assert report.failing == LEADS
    assert "none of launch's hooks arrived" in report.said("failed")
    assert "not offered mcp__launch__dispatch" in report.said("failed")


def test_a_users_list_of_hook_addresses_and_effort_do_not_reach_a_lead(repo, home, api):
    write_settings(home, allowedHttpHookUrls=[], env={"CLAUDE_CODE_EFFORT_LEVEL": "low"})
    assert doctor(repo.path, code=0).arrival("coordinator", "lead")["effort"] == "high"


def test_an_unreadable_settings_file_is_named(repo, home, api):
    write_settings(home)
    (home / ".claude/settings.json").write_text("{,}")
    assert "settings.json" in doctor(repo.path, code=1).said("failed", "delivery")
