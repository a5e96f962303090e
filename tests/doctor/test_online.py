import pytest

from launcher.doctor.online import ask
from launcher.rules import load_rules
from tests.doctor.support import doctor, endpoint, write_settings


def account(lacking=None):
    """An API that counts one token for each character of the system prompt."""

    def answer(path, body):
        if path == "/v1/messages/count_tokens":
            return 200, {"input_tokens": len(body["system"])}
        model = path.removeprefix("/v1/models/")
        if model == lacking:
            return 404, {"type": "error", "error": {"type": "not_found_error", "message": model}}
        return 200, {"type": "model", "id": model}

    return endpoint(answer)


def failure(monkeypatch, url, **variables):
    for name, value in {"ANTHROPIC_BASE_URL": url, **variables}.items():
        monkeypatch.setenv(name, value)
    prompts, [finding] = ask(None, load_rules(None), [])
    assert (prompts, finding.status) == ([], "failed")
    return finding.text


def test_models_are_confirmed_and_prompts_counted_with_the_key_and_address_of_the_settings(repo, home, api):
    with account(lacking="claude-fable-5-2") as real:
        variables = {"ANTHROPIC_API_KEY": "their-key", "ANTHROPIC_DEFAULT_HAIKU_MODEL": "claude-haiku-4-5"}
        write_settings(home, env={"ANTHROPIC_BASE_URL": real.url, **variables})
        report = doctor(repo.path, "--online", code=1)

    assert "claude-fable-5-2 (404), the model of coordinator" in report.said("failed")
    assert "claude-haiku-4-5" in report.said("ok", "online")
    rules = load_rules(None)
    lengths = {role.name: len(rules.prompt(role).strip()) for role in rules.roles() if role.model != "fable"}
    assert {prompt["role"]: prompt["tokens"] for prompt in report["prompts"]} == lengths
    assert {headers["Authorization"] for _, headers in real.requests} == {"Bearer their-key"}
    assert not any(path.partition("?")[0] == "/v1/messages" for path, _ in real.requests)


def test_without_a_key_nothing_is_asked(monkeypatch):
    with account() as real:
        assert "Set ANTHROPIC_API_KEY" in failure(monkeypatch, real.url)
    assert real.requests == []


def test_another_providers_user_is_not_sent_to_anthropic(monkeypatch):
    with account() as real:
        text = failure(monkeypatch, real.url, ANTHROPIC_API_KEY="key", CLAUDE_CODE_USE_BEDROCK="1")
    assert "CLAUDE_CODE_USE_BEDROCK" in text
    assert real.requests == []


@pytest.mark.parametrize(
    ("status", "words"),
    [(401, "refused the key (401)"), (400, "answered 400"), (200, "not the Anthropic API")],
)
def test_a_bad_answer_is_explained_without_quoting_the_key(monkeypatch, status, words):
    with endpoint(lambda path, body: (status, {"error": {"message": "bad key canary"}})) as real:
        text = failure(monkeypatch, real.url, ANTHROPIC_API_KEY="canary")
    assert words in text
    assert "canary" not in text


def test_no_connection_names_the_host(monkeypatch):
    with account() as gone:
        pass
    text = failure(monkeypatch, gone.url, ANTHROPIC_API_KEY="key")
    assert f"no connection to {gone.url.removeprefix('http://')}" in text
