"""The price table and the aliases, held against the real client."""

import pytest

from launcher.client.models import ALIASES, PRICES
from launcher.client.usage import Usage, resolve_alias
from launcher.rehearsal.script import Reply
from tests.ledger.support import claude

PLAIN = {
    "input_tokens": 1100,
    "output_tokens": 1300,
    "cache_read_input_tokens": 17_000,
    "cache_creation_input_tokens": 5000,
    "cache_creation": {"ephemeral_1h_input_tokens": 1900, "ephemeral_5m_input_tokens": 3100},
}
EXTRAS = {"speed": "fast", "inference_geo": "us", "server_tool_use": {"web_search_requests": 2}}
SPELLINGS = ["us.anthropic.claude-sonnet-4-5-20250929-v1:0", "claude-opus-4@20250514", "claude-opus-4-0"]


@pytest.mark.parametrize("model", [*PRICES, *SPELLINGS])
def test_a_request_costs_what_the_client_says(api, tmp_path, monkeypatch, model):
    monkeypatch.setenv("CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP", "1")
    usages = [PLAIN | EXTRAS, PLAIN | {"input_tokens": 78_001}]
    api.script = lambda request: Reply("Done.", usage=usages[len(api.requests) - 1])
    *_, result = claude(tmp_path, "one", "two", args=["--model", model, "--tools", "", "--bare"])
    ours = [Usage.of({"id": "", "model": model, "usage": usage}).cost_usd for usage in usages]
    assert [used["costBasis"] for used in result["modelUsage"].values()] == ["list"]
    assert sum(ours) == pytest.approx(result["total_cost_usd"])


@pytest.mark.parametrize("alias", [*ALIASES, "opus[1m]"])
def test_an_alias_resolves_to_what_the_client_sends(api, tmp_path, alias):
    claude(tmp_path, "Hello.", args=["--model", alias])
    assert resolve_alias(alias) == api.requests[0].model


def test_a_remapped_alias_resolves_to_what_the_client_sends(api, tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_DEFAULT_OPUS_MODEL", "gateway-large")
    claude(tmp_path, "Hello.", args=["--model", "opus"])
    assert resolve_alias("opus") == api.requests[0].model == "gateway-large"


@pytest.mark.parametrize("model", ["gateway-large", "claude-opus-5-9", "claude-opus-4-10-20280101", "opus"])
def test_an_unknown_model_has_no_price(model):
    assert Usage("", model, input_tokens=1).cost_usd is None
