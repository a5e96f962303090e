"""What a model costs when our table lacks it, and what ran when the client chose by itself."""

import json

import pytest

from launcher.client.stream import Priced, Stream
from launcher.client.usage import Usage
from launcher.ledger.records import SessionRecord
from launcher.rehearsal.script import Reply, steps
from tests.batch.scenario import diligent, unit

MILLION = {"input_tokens": 1_000_000, "output_tokens": 0}
ADVICE = {
    "type": "advisor_message",
    "model": "claude-opus-4-7",
    "input_tokens": 100_000,
    "output_tokens": 8000,
}


def costly(request):
    return Reply("Done.", usage=MILLION) if request.step else diligent(request)


def test_an_unknown_model_is_charged_a_likely_price_and_prices_makes_it_known(scene, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_DEFAULT_SONNET_MODEL", "gateway-small")
    scene.api.script = costly
    assert scene.run([unit("a"), unit("b", after=["a"])], "--max-usd", "3")["cost_usd"] is None

    scene.repo.commit({"launch.toml": '[prices]\n"gateway-small" = { input = 0.5, output = 0 }\n'})
    assert scene.run([unit("a")])["cost_usd"] == pytest.approx(0.5, abs=0.01)


@pytest.mark.parametrize(("basis", "cost"), [("list", 3.0), ("unknown", None)])
def test_the_clients_cost_is_taken_unless_it_is_a_guess(ledger, basis, cost):
    ledger.save(SessionRecord("s", "w", "worker"))
    for id in "ab":
        ledger.add_usage("s", Usage(id, "claude-sonnet-9", input_tokens=500, output_tokens=50))
    totals = {"claude-sonnet-9": {"inputTokens": 1000, "outputTokens": 100, "costUSD": 3, "costBasis": basis}}
    result = {"type": "result", "uuid": "u", "model_usage_since_last_result": totals}

    for event in Stream().read(json.dumps(result).encode()):
        if isinstance(event, Priced):
            ledger.price_requests("s", event.model, event.price)

    assert ledger.query("SELECT cost_usd FROM sessions") == [(cost,)]


def test_an_advisor_counts_once_for_a_worker_and_for_a_lead(scene):
    advised = Reply("Done.", usage={"input_tokens": 0, "output_tokens": 0, "iterations": [ADVICE]})
    scene.api.script = steps(advised)
    scene.run([unit("a", role="researcher", check=None)])
    scene.repo.launch("manager", "-p", "Hi.")
    assert [row["cost_usd"] for row in scene.sql("SELECT cost_usd FROM sessions")] == pytest.approx(
        [0.7, 0.7], abs=1e-3
    )
    assert scene.sql("SELECT rule FROM violations") == []


def test_a_workers_compaction_is_charged(scene):
    """The client reports it only in its totals."""

    def script(request):
        if len(scene.api.requests) == 1:
            return Reply(calls=diligent(request).calls, usage={"input_tokens": 990_000})
        return "Done."

    scene.api.script = script
    scene.run([unit("a")])

    assert len(scene.api.requests) > 2
    sent = sum(request.usage["input_tokens"] for request in scene.api.requests)
    assert scene.sql("SELECT input_tokens FROM sessions") == [{"input_tokens": sent}]


def test_a_silent_switch_to_an_older_model_is_a_pin_mismatch(scene):
    def script(request):
        family = request.model.split("-")[1]
        first = next(each.model for each in scene.api.requests if family in each.model)
        return Reply("No.", status=404) if request.model == first else "Done."

    scene.api.script = script
    scene.run([unit("a", role="researcher", check=None)])
    scene.repo.launch("manager", "-p", "Hi.")
    assert scene.sql("SELECT rule FROM violations") == [{"rule": "pin_mismatch"}] * 2


def test_a_coordinator_starts_without_fable_and_the_ledger_shows_what_ran(scene):
    scene.api.script = lambda request: Reply("No.", status=404) if "fable" in request.model else "Hello."
    assert scene.repo.launch("coordinator", "-p", "Hi.").stdout == "Hello.\n"
    assert "ran claude-opus" in scene.sql("SELECT detail FROM violations")[0]["detail"]


def test_a_lead_that_keeps_no_transcript_has_an_unknown_cost(scene):
    scene.api.script = steps("Hello.")
    scene.repo.launch("manager", "-p", "Hi.", "--", "--no-session-persistence")
    assert scene.sql("SELECT cost_usd FROM sessions") == [{"cost_usd": None}]
