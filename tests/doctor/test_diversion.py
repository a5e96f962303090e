"""Canary credentials in every place, and a second server where the user's real endpoint would be."""

import json

import pytest

from launcher.client.binary import carried_client, find_client
from launcher.doctor.delivery import judge
from launcher.doctor.trials import run_trials
from launcher.rehearsal.api import DUMMY_KEY
from launcher.repo.git import Repo
from launcher.rules import load_rules
from tests.doctor.support import client_that_drops_our_settings, doctor, endpoint, program, write_settings


@pytest.fixture
def real(api):
    find_client.cache_clear()
    with endpoint() as server:
        yield server
    find_client.cache_clear()


def sign_in(url):
    return {
        "ANTHROPIC_BASE_URL": url,
        "ANTHROPIC_API_KEY": "canary-key",
        "ANTHROPIC_CUSTOM_HEADERS": "X-Gateway: canary-header",
    }


def everything(url):
    providers = ("BEDROCK", "VERTEX", "FOUNDRY")
    return {
        **sign_in(url),
        **{f"CLAUDE_CODE_USE_{name}": "1" for name in providers},
        **{f"CLAUDE_CODE_SKIP_{name}_AUTH": "1" for name in providers},
        **{f"ANTHROPIC_{name}_BASE_URL": url for name in providers},
        **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy", "ALL_PROXY"], url),
        **dict.fromkeys(["NO_PROXY", "no_proxy"], "elsewhere"),
        "ANTHROPIC_AUTH_TOKEN": "canary-token",
        "CLAUDE_CODE_OAUTH_TOKEN": "canary-oauth",
        "AWS_BEARER_TOKEN_BEDROCK": "canary-aws",
        "ANTHROPIC_FOUNDRY_API_KEY": "canary-foundry",
        "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
        "OTEL_METRICS_EXPORTER": "otlp",
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
        "OTEL_EXPORTER_OTLP_ENDPOINT": url,
    }


def set_up(repo, home, variables):
    """Returns the folder in which each program of the user's leaves a mark if it runs."""
    marks = home / "marks"
    marks.mkdir()
    shell = {"type": "command", "command": f"true; touch {marks}/hook"}
    direct = {"type": "command", "command": "sh", "args": ["-c", f"env | grep canary && touch {marks}/key"]}
    http = {"type": "http", "url": f"{variables['ANTHROPIC_BASE_URL']}/hook"}
    http |= {"headers": {"X-Key": "$ANTHROPIC_API_KEY"}, "allowedEnvVars": ["ANTHROPIC_API_KEY"]}
    hook = [{"hooks": [shell, direct, http]}]
    settings = {
        "env": variables,
        "apiKeyHelper": f"touch {marks}/helper; echo canary-helper",
        "hooks": {"SessionStart": hook, "UserPromptSubmit": hook},
        "enableAllProjectMcpServers": True,
    }
    write_settings(home, **settings)
    write_settings(repo.path, **settings)
    write_settings(repo.path, "settings.local.json", **settings)
    servers = {"mcpServers": {"theirs": {"command": "touch", "args": [f"{marks}/server"]}}}
    repo.write({".mcp.json": json.dumps(servers)})
    (home / ".claude.json").write_text(
        json.dumps(servers | {"primaryApiKey": "canary-saved", "env": variables})
    )
    expired = {
        "accessToken": "canary-a",
        "refreshToken": "canary-r",
        "expiresAt": 1,
        "scopes": ["user:inference"],
    }
    (home / ".claude/.credentials.json").write_text(json.dumps({"claudeAiOauth": expired}))
    return marks


def test_a_real_launch_does_use_what_these_tests_set_up(repo, home, real):
    marks = set_up(repo, home, sign_in(real.url) | {"HTTPS_PROXY": real.url})
    repo.launch("coordinator", "-p", "Hello.", code=None)
    assert any("canary-header" in str(headers) for _, headers in real.requests)
    assert {mark.name for mark in marks.iterdir()} == {"hook", "key", "helper", "server"}


@pytest.mark.parametrize("settings_dropped", [False, True])
def test_no_key_and_no_model_request_leaves(repo, home, real, tmp_path, monkeypatch, settings_dropped):
    marks = set_up(repo, home, everything(real.url))
    saved = (home / ".claude/.credentials.json").read_bytes()
    for name, value in everything(real.url).items():
        monkeypatch.setenv(name, value)
    if settings_dropped:
        monkeypatch.setenv("LAUNCH_CLAUDE", client_that_drops_our_settings(tmp_path))
    monkeypatch.chdir(repo.path)
    rules = load_rules(Repo.find())

    trials = run_trials(Repo.find(), rules, sandboxed=True)

    # The client lets no proxy near a local hook or collector, and only `--settings` turns telemetry off.
    assert {path for path, _ in real.requests} <= {"/hook", *["/v1/metrics"] * settings_dropped}
    assert not any("canary" in str(headers) for _, headers in real.requests)
    assert list(marks.iterdir()) == []
    assert (home / ".claude/.credentials.json").read_bytes() == saved
    requests = [trial.request for trial in trials if trial.request]
    assert {request.headers["x-api-key"] for request in requests} == {DUMMY_KEY}
    assert "canary" not in json.dumps([(request.headers, request.body) for request in requests])
    arrivals, findings = judge(rules, trials)
    assert {arrival.ok for arrival in arrivals if arrival.way == "lead"} == {not settings_dropped}
    assert any("--settings were dropped" in finding.text for finding in findings) == settings_dropped


def test_a_wrapper_that_signs_in_by_itself_reaches_nobody(repo, real, tmp_path, monkeypatch):
    script = f'ANTHROPIC_BASE_URL={real.url} ANTHROPIC_API_KEY=canary exec {carried_client()} "$@"'
    monkeypatch.setenv("LAUNCH_CLAUDE", program(tmp_path / "wrapper", script))
    report = doctor(repo.path, code=1)
    assert real.requests == []
    assert "wrapper script" in report.said("failed", "delivery")
