from dataclasses import replace

import pytest

from launcher.client.usage import Usage
from launcher.ledger.audit import Wakeups, audit
from launcher.ledger.queries import rows
from launcher.ledger.records import SessionRecord
from launcher.rules.protocol import Limits
from tests.ledger.support import attempt, batch, protocol


def broken(ledger):
    return ledger.query("SELECT rule, session FROM violations ORDER BY 1, 2")


def manager(id, **fields):
    return SessionRecord(id, "manager", "manager", **fields)


def test_a_manager_with_no_worker_is_clean_at_100_calls_and_not_at_101(ledger):
    ledger.save(
        manager("100", calls=100),
        manager("101", calls=101),
        manager("delegates", calls=101),
        SessionRecord("worker", "w", "worker", parent="delegates", calls=101),
        manager("inspects", calls=101),
        batch("b", inspector="inspects"),
    )
    assert broken(ledger) == [("solo_manager", "101")]


def test_each_session_is_judged_by_its_own_protocol_version(ledger):
    ledger.save(protocol("strict", solo_calls=5, manager_calls=5), protocol("lax", solo_calls=500))
    ledger.save(
        manager("a", protocol_version="strict", calls=6, peak_calls=6),
        manager("b", protocol_version="lax", calls=400, peak_calls=120),
        manager("c", protocol_version="lost", calls=101),
    )
    assert broken(ledger) == [("over_budget", "a"), ("solo_manager", "a"), ("solo_manager", "c")]


def test_without_a_version_the_limits_are_the_protocols_defaults(ledger):
    [defaults] = rows(ledger, "SELECT * FROM limits")
    assert defaults.pop("version") is None
    assert defaults.items() <= vars(Limits()).items()


def test_a_budget_is_per_tier_and_per_grant(ledger):
    ledger.save(
        SessionRecord("at", "w", "worker", calls=400, peak_calls=200),
        SessionRecord("past", "w", "worker", calls=201, peak_calls=201),
        SessionRecord("lead", "coordinator", "coordinator", calls=999, peak_calls=999),
    )
    assert broken(ledger) == [("over_budget", "past")]


@pytest.mark.parametrize(
    ("pin", "model", "effort", "mismatch"),
    [
        ("opus", "claude-opus-5-6", "high", False),
        ("opus[1m]", "us.anthropic.claude-opus-4-6-v1", None, False),
        ("claude-opus-4-5", "claude-opus-4-5@20251101", "high", False),
        ("opus", "my-gateway-model", "high", False),
        ("opus", "claude-sonnet-5-6", "high", True),
        ("claude-opus-5", "claude-opus-5-6", "high", True),
        ("opus", "claude-opus-5-6", "low", True),
    ],
)
def test_leaving_a_pin_is_a_violation_even_after_going_back(ledger, pin, model, effort, mismatch):
    session = manager("s", pinned_model=pin, pinned_effort="high")
    ledger.save(replace(session, model=model, effort=effort))
    ledger.save(replace(session, model=pin, effort="high"))
    assert broken(ledger) == [("pin_mismatch", "s")] * mismatch


def test_a_request_can_break_a_pin_unless_the_client_made_it_for_itself(ledger):
    ledger.save(manager("own", pinned_model="opus"), manager("side", pinned_model="opus"))
    ledger.add_usage("own", Usage("msg_1", "claude-haiku-5-5"))
    ledger.add_usage("side", Usage("total:claude-haiku-5-5", "claude-haiku-5-5"))
    assert broken(ledger) == [("pin_mismatch", "own")]


def test_a_failed_check_is_a_false_done_only_after_a_claim_of_success(ledger):
    ledger.save(
        attempt("a", session="lied", verdict="check_failed", claimed_success=True, exit_code=1),
        attempt("b", session="honest", verdict="check_failed", exit_code=1),
        attempt("c", session="strayed", verdict="out_of_scope", claimed_success=True),
        attempt("d", session="good", verdict="accepted", claimed_success=True, exit_code=0),
    )
    assert broken(ledger) == [("false_done", "lied"), ("out_of_scope", "strayed")]


@pytest.mark.parametrize(
    ("tier", "spans", "split"),
    [
        ("coordinator", [(0, 9), (1, 9), (2, None)], True),
        ("coordinator", [(0, 9), (1, 2), (2, 3), (4, 5)], False),
        ("manager", [(0, 9), (1, 9), (2, 9)], False),
    ],
)
def test_three_orders_open_at_once_are_a_split_fan_out(ledger, tier, spans, split):
    ledger.save(SessionRecord("lead", tier, tier))
    ledger.save(*(batch(str(start), dispatcher="lead", started=start, ended=end) for start, end in spans))
    assert broken(ledger) == [("split_fan_out", "lead")] * split


def test_a_later_send_back_does_not_make_old_orders_overlap(ledger):
    ledger.save(SessionRecord("lead", "coordinator", "coordinator"))
    for start in (0, 2, 4):
        for end in (None, start + 1, None, 99):
            ledger.save(batch(str(start), dispatcher="lead", started=start, ended=end))
    assert broken(ledger) == []


def test_the_first_try_is_the_first_attempt_that_was_judged(ledger):
    ledger.save(
        attempt("passed", verdict="accepted", exit_code=0),
        attempt("second", 1, verdict="check_failed", exit_code=1),
        attempt("second", 2, verdict="accepted", exit_code=0),
        attempt("resumed", 1, verdict="stopped"),
        attempt("resumed", 2, verdict="accepted", exit_code=0),
        attempt("gave-up", verdict="cannot"),
        attempt("unchecked", verdict="accepted"),
        attempt("running"),
    )
    assert audit(ledger).first_try == [{"role": "sonnet-worker", "units": 4, "passed": 2, "pass_rate": 0.5}]


@pytest.mark.parametrize(("model", "warm", "cold"), [("claude-fable-5-2", 0.18, 9.0), ("other", None, None)])
def test_absorbed_wakeups_are_priced_at_the_context_that_dispatched(ledger, model, warm, cold):
    ledger.save(SessionRecord("lead", "coordinator", "coordinator", wakeups=1))
    ledger.add_usage("lead", Usage("before", model, input_tokens=1000, cache_read_tokens=99_000))
    ledger.save(batch("b", dispatcher="lead"), *(attempt(str(unit), ended=1) for unit in range(10)))
    ledger.add_usage("lead", Usage("after", model, input_tokens=500_000))
    assert audit(ledger).wakeups == Wakeups(1, 9, warm, cold)
