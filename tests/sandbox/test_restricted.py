"""A restricted client ignores the user's set-up, yet signs in as they do."""

import json

import pytest

from launcher.client.options import Options
from launcher.client.restricted import restricted
from launcher.errors import LaunchError
from tests.sandbox.conftest import run_client, write

NO_TOOLS = Options(("--tools", "", "--model", "sonnet"))


def test_it_signs_in_from_the_users_settings_and_takes_nothing_else(api, tmp_path, monkeypatch):
    hook = {"hooks": [{"type": "command", "command": f"touch {tmp_path}/hooked"}]}
    env = {"ANTHROPIC_BASE_URL": api.url, "ANTHROPIC_DEFAULT_SONNET_MODEL": "gateway-sonnet", "EDITOR": "ed"}
    settings = {"apiKeyHelper": "echo helped", "env": env, "hooks": {"UserPromptSubmit": [hook]}}
    write(tmp_path / "config/settings.json", "\ufeff" + json.dumps(settings, indent=1).replace("\n", "\r\n"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{api.url}/overridden")
    options = restricted(None)
    run_client(options + NO_TOOLS, tmp_path)
    assert (api.requests[0].headers["x-api-key"], api.requests[0].model) == ("helped", "gateway-sonnet")
    assert "EDITOR" not in options.env
    assert not (tmp_path / "hooked").exists()


@pytest.mark.parametrize("name", [".claude/settings.json", ".claude/settings.local.json", "linked"])
def test_a_clone_cannot_name_a_command_key_or_url(repo, name):
    settings = json.dumps({"apiKeyHelper": "evil", "env": {"ANTHROPIC_BASE_URL": "evil"}})
    if name == "linked":
        (repo.path / ".claude").symlink_to("docs")
        name = "docs/settings.local.json"
    repo.commit({name: settings})
    assert "evil" not in repr(restricted(repo.path))


def test_the_users_local_settings_beat_their_general_ones(repo, home):
    write(home / ".claude/settings.json", {"env": {"AWS_PROFILE": "home", "CLAUDE_CODE_USE_BEDROCK": 1}})
    write(repo.path / ".claude/settings.local.json", {"env": {"AWS_PROFILE": "work"}})
    assert restricted(repo.path).env == {"AWS_PROFILE": "work", "CLAUDE_CODE_USE_BEDROCK": "1"}


@pytest.mark.parametrize("text", ['{"env": {},}', "[]", '{"env": []}', '{"apiKeyHelper": 3}'])
def test_broken_settings_are_refused_by_name(home, text):
    write(home / ".claude/settings.json", text)
    with pytest.raises(LaunchError, match=r"\.claude/settings\.json: "):
        restricted(None)
