"""What the ledger says of sessions that launch ran, held against what the API saw."""

import json
from collections import Counter
from dataclasses import replace

from launcher.rehearsal.script import Reply, bash, call, steps
from tests.ledger.support import TOTALS, seen_by, select

CACHED = {"cache_read_input_tokens": 9000, "cache_creation_input_tokens": 700}
UNITS = [
    {"id": "honest", "task": "Make honest.txt.", "check": "test -f honest.txt"},
    {"id": "boasts", "task": "Make boasts.txt.", "check": "test -f boasts.txt", "role": "haiku-worker"},
    {"id": "strays", "task": "Make strays.txt.", "check": "test -f strays.txt", "paths": ["strays.txt"]},
]


def team(request):
    if "mcp__launch__dispatch" in request.tools:
        return steps(call("mcp__launch__dispatch", units=UNITS), "All in.")(request)
    [name] = [unit["id"] for unit in UNITS if unit["task"] in request.prompts[0]]
    first_try = {"honest": "touch honest.txt", "boasts": "touch wrong.txt", "strays": "touch strays.txt x"}
    command = first_try[name] if len(request.prompts) == 1 else f"rm -f x; touch {name}.txt"
    return steps(replace(bash(command), usage=CACHED), "Done, and all tests pass.")(request)


def test_the_ledger_agrees_with_the_api_on_a_coordinator_and_its_batch(api, repo):
    api.script = team
    repo.launch("coordinator", "-p", "Build it.")

    assert select(repo, TOTALS) == select(repo, TOTALS, "--import") == seen_by(api.requests)
    by_model = select(repo, "SELECT model, sum(requests) AS n FROM sessions GROUP BY model")
    assert {row["model"]: row["n"] for row in by_model} == Counter(request.model for request in api.requests)
    sessions = select(repo, "SELECT unit, calls, workers, wakeups FROM sessions ORDER BY unit")
    assert [tuple(row.values()) for row in sessions] == [
        (None, 1, 3, 1),
        ("boasts", 2, 0, 0),
        ("honest", 1, 0, 0),
        ("strays", 2, 0, 0),
    ]
    audit = json.loads(repo.launch("audit", "--json").stdout)
    broken = {(row["rule"], row["unit"]) for row in audit["violations"]}
    assert broken == {("false_done", "boasts"), ("out_of_scope", "strays")}
    assert {row["role"]: row["pass_rate"] for row in audit["first_try"]} == {
        "sonnet-worker": 0.5,
        "haiku-worker": 0,
    }
    assert (audit["wakeups"]["happened"], audit["wakeups"]["absorbed"]) == (1, 4)


def test_a_real_manager_that_works_alone_is_clean_at_100_calls_and_not_at_101(api, repo):
    read = call("Read", file_path=str(repo.path / "README.md"))
    for calls, rules in ((100, []), (101, [{"rule": "solo_manager"}])):
        api.script = steps(Reply(calls=read.calls * calls), "Done.")
        repo.launch("manager", "-p", "Read it.")
        assert select(repo, "SELECT rule FROM violations") == rules


def test_a_protocol_that_was_never_committed_can_be_printed_after_it_is_gone(api, repo):
    repo.launch("init")
    rules = repo.path / "protocol/dispatch.md"
    original = rules.read_text()
    rules.write_text(original + "\nStop at {{solo_calls}} calls, just today.\n")
    repo.launch("manager", "-p", "Hello.")
    rules.write_text(original)

    [lead] = select(repo, "SELECT id FROM sessions")
    printed = repo.launch("audit", "--protocol", lead["id"]).stdout
    assert "Stop at 100 calls, just today." in printed
    assert printed.strip() in api.requests[0].system
