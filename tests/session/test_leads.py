"""What reaches the API from `launch coordinator`, `launch manager` and `launch session`."""

import json
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from launcher.rehearsal.script import Reply, bash, call, steps
from tests.batch.scenario import cast, diligent, dispatch, does, turns, unit
from tests.support import launch

HEADING = "# Dispatch protocol"


def user_settings(home, **settings):
    (home / ".claude").mkdir(exist_ok=True)
    (home / ".claude/settings.json").write_text(json.dumps(settings))


@pytest.mark.parametrize(
    ("command", "model", "effort", "protocols"),
    [
        (["coordinator"], "fable", "high", 1),
        (["manager"], "opus", "high", 1),
        (["session", "haiku-worker"], "haiku", "low", 0),
    ],
)
def test_pins_and_protocol_arrive_whatever_the_user_has_set(
    repo, api, home, command, model, effort, protocols
):
    effort_too = {"effortLevel": "medium", "env": {"CLAUDE_CODE_EFFORT_LEVEL": "medium"}}
    user_settings(home, model="sonnet", agent="mine", **effort_too)
    repo.write(
        {".claude/agents/mine.md": "---\nname: mine\ndescription: Mine.\ntools: Read\n---\nBe mine.\n"}
    )
    (repo.path / "deep").mkdir()

    assert launch(*command, "-p", "Hi.", cwd=repo.path / "deep").stdout == "Hello.\n"

    (request,) = api.requests
    assert (model in request.model, request.effort, request.prompts) == (True, effort, ["Hi."])
    assert json.dumps(request.body).count(HEADING) == protocols
    assert ("mcp__launch__dispatch" in request.tools) == bool(protocols)
    assert not {"Agent", "Workflow"} & set(request.tools) and "Be mine." not in request.system
    assert "{{" not in request.system.partition(HEADING)[2]


@pytest.mark.parametrize("flag", ["--continue", "--resume"])
def test_a_resumed_session_gets_the_edited_protocol(repo, api, flag):
    repo.launch("init")
    repo.launch("coordinator", "-p", "First.")
    protocol = repo.path / "protocol/dispatch.md"
    protocol.write_text(protocol.read_text().replace(HEADING, "# Edited protocol"))
    which = [api.requests[0].headers["x-claude-code-session-id"]] * (flag == "--resume")

    repo.launch("coordinator", "-p", "Second.", "--", flag, *which)

    request = api.requests[-1]
    assert (request.prompts, request.effort) == (["First.", "Second."], "high")
    assert "# Edited protocol" in request.system and HEADING not in json.dumps(request.body)


def test_the_users_own_settings_and_prompt_are_merged_with_ours(repo, api, tmp_path):
    hook = {"hooks": [{"type": "command", "command": f"touch {tmp_path}/hooked"}]}
    settings = {"hooks": {"PreToolUse": [hook]}, "env": {"MINE": "kept"}}
    api.script = does("echo $MINE")

    theirs = [
        "--settings",
        json.dumps(settings),
        "--append-system-prompt=Be brief.",
        "--allowedTools",
        "Bash",
    ]
    repo.launch("manager", "-p", "Hi.", "--", *theirs)

    assert api.requests[-1].results == ["kept"] and (tmp_path / "hooked").exists()
    assert HEADING in api.requests[0].system and "Be brief." in api.requests[0].system
    assert json.loads(repo.launch("audit", "--json", "--sql", "SELECT calls FROM sessions").stdout) == [
        {"calls": 1}
    ]


def test_the_users_own_server_is_served_beside_ours(repo, api, tmp_path):
    (tmp_path / "server.py").write_text(
        "from mcp.server.mcpserver import MCPServer\n"
        "server = MCPServer('mine')\n"
        "server.tool(name='ping')(lambda: 'pong')\n"
        "server.run()\n"
    )
    servers = {
        "mcpServers": {"mine": {"command": "python", "args": [f"{tmp_path}/server.py"], "alwaysLoad": True}}
    }
    repo.launch("coordinator", "-p", "Hi.", "--", "--mcp-config", json.dumps(servers))
    assert {"mcp__mine__ping", "mcp__launch__dispatch"} <= set(api.requests[0].tools)


@pytest.mark.parametrize(
    ("args", "name"),
    [
        (["--model", "haiku"], "--model"),
        (["--effort=low"], "--effort"),
        (["--system-prompt", "x"], "--system-prompt"),
        (["--bare"], "--bare"),
        (["--settings", '{"env": {"CLAUDE_CODE_EFFORT_LEVEL": "low"}}'], "CLAUDE_CODE_EFFORT_LEVEL"),
        (["-w"], "-w"),
        (["--settings", '{"permissions": {"defaultMode": "manul"}}'], "`permissions.defaultMode`: Invalid"),
        (["--settings", "missing.json"], "missing.json"),
        (["--mcp-config", '{"mcpServers": {"launch": {}}}'], "`launch`"),
    ],
)
def test_an_argument_that_would_undo_the_rules_is_refused_by_name(repo, api, args, name):
    assert name in repo.launch("coordinator", "-p", "Hi.", "--", *args, code=2).stderr
    assert not api.requests


def test_an_option_of_the_clients_is_pointed_to_its_place(repo):
    assert "after `--`" in repo.launch("coordinator", "--continue", code=2).stderr


def test_a_lead_may_keep_no_transcript_and_is_told_what_the_ledger_loses(repo, api):
    ran = repo.launch("coordinator", "-p", "Hi.", "--", "--no-session-persistence")
    assert ran.stdout == "Hello.\n" and "ledger will miss" in ran.stderr


def test_dispatches_that_are_answered_together_are_one_wakeup(scene):
    both = Reply(calls=dispatch(unit("a")).calls + dispatch(unit("b")).calls)
    scene.api.script = cast(lead=steps(both, call("mcp__launch__report", unit="b"), "Finished."))
    scene.repo.launch("coordinator", "-p", "Go.")
    assert scene.sql("SELECT wakeups FROM sessions WHERE role = 'coordinator'") == [{"wakeups": 1}]


def test_a_dry_run_starts_nothing_and_shows_no_secret(repo, api):
    theirs = [
        "--settings",
        '{"env": {"TOKEN": "hunter2"}}',
        "--mcp-config",
        '{"mcpServers": {"a": {"url": "hunter2"}}}',
    ]
    shown = repo.launch("coordinator", "--dry-run", "--", *theirs).stdout
    assert "--model fable --effort high" in shown and HEADING in shown
    assert not any(secret in shown for secret in ("hunter2", "Bearer", "sk-ant")) and not api.requests


def test_a_client_that_is_too_old_is_refused_by_version(repo, tmp_path, monkeypatch):
    (tmp_path / "old").write_text("#!/bin/sh\necho '2.0.9 (Claude Code)'\n")
    (tmp_path / "old").chmod(0o755)
    monkeypatch.setenv("LAUNCH_CLAUDE", str(tmp_path / "old"))
    assert "2.0.9" in repo.launch("coordinator", code=2).stderr


def test_a_headless_lead_dispatches_reads_sends_back_and_lands(scene):
    lead = steps(
        dispatch(unit("a")),
        call("mcp__launch__report", unit="a"),
        call("mcp__launch__send_back", unit="a", reason="Say more."),
        call("mcp__launch__land"),
        "Finished.",
    )
    scene.api.script = cast(lead=lead, a=turns(diligent, does("echo more >> a.txt")))

    scene.repo.launch("coordinator", "-p", "Go.", "--", "--permission-mode", "acceptEdits")

    table, report, again, landed = (request.results[0] for request in scene.requests(None)[1:])
    assert "DONE" in table and "+a" in report and "DONE" in again and "Landed" in landed
    assert (scene.repo.path / "a.txt").read_text() == "a\nmore\n"


def test_send_back_climbs_the_ladder_to_a_manager_on_a_clean_base(scene):
    back = call("mcp__launch__send_back", unit="a", reason="Still wrong.")
    lead = steps(dispatch(unit("a")), back, back, back, "Finished.")
    scene.api.script = cast(lead=lead, manager=does("ls; echo redone > a.txt"))

    scene.repo.launch("coordinator", "-p", "Go.")

    assert [request.results for request in scene.manager_requests] == [[], ["README.md"]]
    table = scene.json("status")
    assert (table.row("a")["status"], scene.files(table)) == ("DONE", {"a.txt"})
    assert "nothing was sent" in scene.requests(None)[-1].results[0]


def test_landing_asks_like_any_edit(scene):
    scene.api.script = cast(lead=steps(dispatch(unit("a")), call("mcp__launch__land"), "Finished."))
    scene.repo.launch("coordinator", "-p", "Go.", "--", "--permission-mode", "manual")
    assert scene.json("status")["status"] == "DONE"
    assert not (scene.repo.path / "a.txt").exists()


@pytest.mark.parametrize(
    "args",
    [
        ["--", "--permission-mode", "plan"],
        ["--no-sandbox", "--", "--permission-mode", "manual"],
        ["--", "--disallowedTools", "mcp__launch__dispatch"],
    ],
)
def test_dispatch_has_no_consent_with(scene, args):
    scene.api.script = cast(lead=steps(dispatch(unit("a")), "Finished."))
    scene.repo.launch("coordinator", "-p", "Go.", *args)
    assert [request.unit for request in scene.api.requests] == [None, None]


def test_a_leading_manager_is_held_to_its_budget(scene):
    scene.limits(manager_calls=2)
    scene.api.script = steps(bash("echo x"))
    assert "budget of 2" in scene.repo.launch("manager", "-p", "Go.", code=None).stderr
    assert len(scene.api.requests) == 4


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"disableAllHooks": True}, "disableAllHooks"),
        ({"env": {"CLAUDE_CODE_SIMPLE": "1"}}, "CLAUDE_CODE_SIMPLE"),
    ],
)
def test_the_user_is_told_first_when_our_hooks_are_off(repo, api, home, settings, cause):
    user_settings(home, **settings)
    result = repo.launch("manager", "-p", "Hi.")
    assert result.stderr.startswith(f"launch: {cause}") and "budget is off" in result.stderr
    assert result.stdout == "Hello.\n"


@pytest.mark.parametrize(
    "args",
    [
        ["--setting-sources", "project"],
        ["--settings", '{"disableAllHooks": false, "allowedHttpHookUrls": ["http://127.0.0.1:*"]}'],
    ],
)
def test_settings_that_the_user_overrides_raise_no_alarm(repo, api, home, args):
    user_settings(home, disableAllHooks=True, allowedHttpHookUrls=[])
    assert repo.launch("manager", "-p", "Hi.", "--", *args).stderr == ""


@pytest.mark.parametrize("settings", [{"sandbox": {"enabled": True}}, {"allowedHttpHookUrls": []}])
def test_a_lead_works_under_settings_that_block_http_hooks(scene, home, settings):
    user_settings(home, **settings)
    scene.api.script = cast(lead=steps(dispatch(unit("a")), "Finished."))
    assert scene.repo.launch("coordinator", "-p", "Go.").stdout == "Finished.\n"
    assert scene.sql("SELECT calls FROM sessions WHERE role = 'coordinator'") == [{"calls": 1}]


def test_a_users_fallback_model_does_not_replace_the_pin(repo, api, home):
    user_settings(home, fallbackModel=["haiku"])
    api.script = lambda request: Reply("No such model.", status=404)
    repo.launch("manager", "-p", "Hi.", code=1)
    assert {"opus" in request.model for request in api.requests} == {True}


def test_tools_cannot_be_added_to_a_role_that_lists_its_own(repo, api):
    assert "`--tools`" in repo.launch("session", "researcher", "--", "--tools=Bash", code=2).stderr


@pytest.mark.parametrize("flag", ["--help", "--version"])
def test_the_clients_help_is_no_session(scene, flag):
    result = scene.repo.launch("coordinator", "--", flag)
    assert "Claude Code" in result.stdout and not result.stderr
    assert scene.sql("SELECT id FROM sessions") == []


def test_a_prompt_on_standard_input_gets_the_clients_json_and_nothing_else(repo, api):
    result = repo.launch("coordinator", "-p", "--", "--output-format", "json", stdin="你好")
    assert (json.loads(result.stdout)["result"], api.requests[0].prompts) == ("Hello.", ["你好"])


def test_the_token_does_not_go_to_the_users_proxy(repo, api, monkeypatch):
    monkeypatch.setenv("http_proxy", "http://127.0.0.1:1")
    repo.launch("coordinator", "-p", "Hi.")
    assert "mcp__launch__dispatch" in api.requests[0].tools


def test_the_server_answers_only_a_live_token_and_only_with_that_roles_tools(repo, api, home):
    def post(url, headers):
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "dispatch"}}
        headers = {
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
            **headers,
        }
        try:
            return urllib.request.urlopen(
                urllib.request.Request(url, json.dumps(body).encode(), headers)
            ).status
        except urllib.error.HTTPError as error:
            return error.code

    def probe(request):
        (file,) = Path(home).glob(".local/state/launch/run/*/*/hook.bash")
        port, token = (line.partition("=")[2] for line in file.read_text().splitlines()[:2])
        url = f"http://127.0.0.1:{port}"
        right, wrong = ({"Authorization": f"Bearer {each}"} for each in (token, "wrong"))
        answers = post(f"{url}/mcp", right), post(f"{url}/mcp", wrong), post(f"{url}/hook", {})
        return "{:o} {} {} {}".format(file.stat().st_mode & 0o777, *answers)

    api.script = probe
    assert repo.launch("session", "sonnet-worker", "-p", "Hi.").stdout == "600 404 401 401\n"
    assert repo.launch("manager", "-p", "Hi.").stdout == "600 200 401 401\n"
