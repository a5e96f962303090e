"""Import and follow, on transcripts that the real client wrote."""

import json
from dataclasses import replace

import pytest

from launcher.ledger.follow import follow
from launcher.ledger.records import SessionRecord
from launcher.rehearsal.script import Call, Reply, bash, steps
from tests.ledger.support import TOTALS, claude, seen_by, select, transcripts

CACHED = {"cache_read_input_tokens": 9000, "cache_creation_input_tokens": 700}
ONE_CALL = steps(replace(bash("true"), text="Looking.", usage=CACHED), "Done.")


def agent(role="general-purpose", background=False):
    order = {"description": "work", "prompt": "Subtask.", "subagent_type": role}
    return Call("Agent", order | {"run_in_background": background})


def lead_transcript(home, repo, result):
    return transcripts(home, repo.path) / f"{result['session_id']}.jsonl"


def test_import_agrees_with_the_api_through_subagents_and_a_fork(api, repo):
    def script(request):
        if request.prompts[0] == "Subtask.":
            return replace(ONE_CALL(request), delay=1) if request.step == 0 else ONE_CALL(request)
        if request.prompts[-1] == "Fan out." and request.step == 0:
            return Reply(calls=(agent(background=True),) * 3, usage=CACHED)
        return "Noted."

    api.script = script
    [result] = claude(repo.path, "Fan out.")
    woken = sum("<task-notification>" in request.prompts[-1] for request in api.requests)
    session = result["session_id"]
    [fork] = claude(repo.path, "Again.", args=["--resume", session, "--fork-session"])

    assert select(repo, TOTALS, "--import") == select(repo, TOTALS, "--import") == seen_by(api.requests)
    assert woken > 0
    assert select(
        repo, "SELECT id, calls, workers, wakeups FROM sessions WHERE role = 'main' ORDER BY started"
    ) == [
        {"id": session, "calls": 3, "workers": 3, "wakeups": woken},
        {"id": fork["session_id"], "calls": 0, "workers": 0, "wakeups": 0},
    ]
    assert select(repo, "SELECT rule, session FROM violations") == [
        {"rule": "split_fan_out", "session": session}
    ]
    [total] = select(repo, "SELECT sum(cost_usd) AS usd FROM sessions")
    assert total["usd"] == pytest.approx(fork["total_cost_usd"])


def test_import_finds_a_manager_that_did_the_work_itself(api, repo):
    reads = Reply(calls=(Call("Read", {"file_path": str(repo.path / "README.md")}),) * 101)
    delegates = steps(Reply(calls=(agent("opus-manager"), agent("product-manager"))), "Done.")
    api.script = lambda request: (steps(reads, "Done.") if request.prompts[0] == "Subtask." else delegates)(
        request
    )
    roles = {
        name: {"description": name, "prompt": name} for name in ("opus-manager", "product-manager", "manager")
    }
    claude(repo.path, "Delegate.", args=["--agents", json.dumps(roles)])
    claude(repo.path, "Subtask.", args=["--agents", json.dumps(roles), "--agent", "manager"])
    claude(repo.path, "Subtask.")

    assert select(repo, "SELECT rule, role FROM violations ORDER BY time", "--import") == [
        {"rule": "solo_manager", "role": "opus-manager"},
        {"rule": "solo_manager", "role": "manager"},
    ]
    assert select(repo, "SELECT role, happened FROM wakeups") == [{"role": "main", "happened": 1}]


def test_import_takes_subfolders_and_worktrees_but_no_other_repository(api, repo, tmp_path):
    ours = [repo.path / "原始碼 😀", repo.path / ("long" * 55), tmp_path / "linked"]
    others = [tmp_path / "repo-2", repo.path / "vendored"]
    repo.git("worktree", "add", "-q", tmp_path / "linked")
    repo.git("init", "-q", "vendored")
    expected = []
    for cwd in ours + others:
        cwd.mkdir(exist_ok=True)
        expected += [{"id": result["session_id"]} for result in claude(cwd, "Hello.") if cwd in ours]
    assert select(repo, "SELECT id FROM sessions ORDER BY started", "--import") == expected


def test_a_lead_gets_only_its_own_requests_with_its_compaction(api, repo, ledger, home):
    api.script = ONE_CALL
    [earlier, _] = claude(repo.path, "Before launch.", "/compact")
    before = len(api.requests)
    lead = SessionRecord("lead", "coordinator", "coordinator")
    ledger.save(lead)
    results = claude(
        repo.path, "Go on.", "/compact", "/clear", "Anew.", args=["--resume", earlier["session_id"]]
    )
    for result in results:
        follow(ledger, lead, lead_transcript(home, repo, result))

    assert select(repo, f"{TOTALS} WHERE id = 'lead'") == seen_by(api.requests[before:])
    assert select(repo, f"{TOTALS} WHERE id != 'lead'", "--import") == seen_by(api.requests[:2])


def test_a_lead_that_forks_is_not_charged_for_the_past(api, repo, ledger, home):
    [earlier] = claude(repo.path, "Before launch.")
    lead = SessionRecord("lead", "coordinator", "coordinator")
    ledger.save(lead)
    [fork] = claude(repo.path, "Go on.", args=["--resume", earlier["session_id"], "--fork-session"])
    follow(ledger, lead, lead_transcript(home, repo, fork))
    assert select(repo, TOTALS) == seen_by(api.requests[1:])


def test_an_import_in_the_middle_of_a_leads_turn_takes_nothing_from_it(api, repo, ledger, home):
    api.script = ONE_CALL
    lead = SessionRecord("lead", "coordinator", "coordinator")
    ledger.save(lead)
    [result] = claude(repo.path, "Work.")
    repo.launch("audit", "--import")
    follow(ledger, lead, lead_transcript(home, repo, result))
    assert select(repo, "SELECT id, requests FROM sessions", "--import") == [{"id": "lead", "requests": 2}]
    assert select(repo, TOTALS) == seen_by(api.requests)
