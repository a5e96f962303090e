import json
import os
import random
import subprocess

import pytest

from launcher.errors import LaunchError
from launcher.rules.files import Problem
from launcher.rules.role_files import parse_role
from tests.rules.support import agent, own_rules, rules_of


def parse(text):
    return parse_role("a.md", text.encode())


def test_we_load_the_odd_files_that_the_real_client_loads_and_name_each_that_it_skips(repo, api):
    headers = {
        "colon": "description: Use when: tests fail",
        "yaml-word": "description: no",
        "date": "description: 2024-01-01",
        "backtick": "description: `x` helper",
        "tabs": "description:\ta\tb\ntools:\n\t- Read",
        "twice": "description: one\ndescription: two",
        "block": "description: |\n  a: b\n  c\nnote: x: y",
        "other-tool": "description: d\nmode: subagent",
        "number": "description: 12",
        "listed": "description: [a, b]",
        "run-on": "description: a: b\n  more",
        "undescribed": "model: opus",
    }
    files = {name: f"---\nname: {name}\n{header}\n---\nBody\n" for name, header in headers.items()}
    files["windows"] = "\ufeff" + agent("windows").replace("\n", "\r\n")
    files["deep/nested"] = agent("nested")
    files["blank-first"] = "\n" + agent("blank-first")
    files["unclosed"] = "---\nname: unclosed\ndescription: d\n"
    repo.write({f".claude/agents/{name}.md": text for name, text in files.items()})
    names = {name.removeprefix("deep/") for name in files}

    command = [os.environ["LAUNCH_CLAUDE"], "-p", "Hello", "--output-format", "stream-json", "--verbose"]
    stream = subprocess.run(
        command, cwd=repo.path, input="", capture_output=True, text=True, check=True
    ).stdout
    init = next(line for line in map(json.loads, stream.splitlines()) if line.get("subtype") == "init")
    listing = repo.launch("roles", "--json")

    loaded = names & set(init["agents"])
    assert names & {role["name"] for role in json.loads(listing.stdout)} == loaded
    assert len(loaded) == 9
    assert all(f".claude/agents/{name}.md:" in listing.stderr for name in names - loaded)


@pytest.mark.parametrize(
    ("header", "tools"),
    [
        ("", None),
        ("tools: *", None),
        ("tools:", ()),
        ("tools: []", ()),
        ("tools: Read Bash", ("Read", "Bash")),
        ("tools: Bash(git log:*, x), Read", ("Bash", "Read")),
        ("note: a: b\ntools: [Read, Bash]", ("Read", "Bash")),
        ("allowed-tools: Read", None),
    ],
)
def test_tools_mean_what_they_mean_to_the_client(header, tools):
    assert parse(agent("a", header)).tools == tools


def test_a_role_writes_only_if_a_writing_tool_is_left_to_it():
    assert parse(agent("a", "disallowedTools: Edit, Write")).writes
    assert not parse(agent("a", "tools: Read, Bash\ndisallowedTools: Bash")).writes
    assert parse(agent("a", "tools: mcp__docs")).may_use("mcp__docs__search")
    assert not parse(agent("a", "tools: mcp__docs__get")).may_use("mcp__docs__search")


@pytest.mark.parametrize(
    ("header", "advice"),
    [
        ("modle: opus", "Did you mean `model`?"),
        ("Model: opus", "Did you mean `model`?"),
        ("mode: opus", "Did you mean `model`?"),
        ("efort: low", "Did you mean `effort`?"),
        ("reasoning_effort: low", "Did you mean `effort`?"),
        ("tool: Read", "Did you mean `tools`?"),
        ("disallowed-tools: Bash", "Did you mean `disallowedTools`?"),
        ("protocl: dispatch", "Did you mean `protocol`?"),
        ("model: opsu", "Did you mean `opus`?"),
        ("effort: hgih", "Did you mean `high`?"),
        ("effort: 50", "low, medium, high"),
        ("model: --help", "cannot name a model"),
        ("note: a --- b\nmodel: haiku", "`model` is lost"),
    ],
)
def test_a_slip_that_would_lose_a_pin_is_refused_at_its_line(header, advice):
    with pytest.raises(Problem, match=r"^a\.md:4: ") as refusal:
        parse(agent("a", header))
    assert advice in str(refusal.value)


def test_aliases_ignore_case_and_other_model_names_pass_as_written():
    assert parse(agent("a", "model: Opus\neffort: High")).model == "opus"
    assert parse(agent("a", "model: us.Gateway/model-1:0")).model == "us.Gateway/model-1:0"


def test_any_damage_to_a_role_gives_a_role_or_a_located_problem():
    chance = random.Random(1)
    pieces = [*":-#[]{}'\"|>&*!\t\n \0\\", "---", "\r\n", "!!int ", "!!timestamp ", "!!bool ", "model", "é"]
    loaded = 0
    for _ in range(1500):
        text = agent("a", "model: opus\ntools: [Read]")
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(text))
            text = text[:at] + chance.choice(pieces) + text[at:]
        try:
            loaded += bool(parse(text).name)
        except Problem as problem:
            assert str(problem).split(":")[1].isdigit()
    assert 100 < loaded < 1400


def test_a_role_without_pins_takes_the_default_workers(repo):
    repo.write(own_rules() | {".claude/agents/x.md": agent("helper", "model: inherit")})
    assert (rules_of(repo).role("helper").model, rules_of(repo).role("helper").effort) == ("sonnet", "medium")
    repo.write({"agents/sonnet-worker.md": agent("sonnet-worker", "model: haiku")})
    assert (rules_of(repo).role("helper").model, rules_of(repo).role("helper").effort) == ("haiku", "medium")


def test_a_client_agent_replaces_a_packaged_worker_but_never_a_lead(repo):
    repo.write({f".claude/agents/{name}.md": agent(name) for name in ("researcher", "manager")})
    rules = rules_of(repo)
    assert rules.role("researcher").body == "You help."
    assert rules.role("manager").protocol == "dispatch"
    assert ".claude/agents/manager.md:2: the name `manager` is taken" in repo.launch("roles").stderr


def test_a_broken_client_agent_stops_only_its_own_use(repo):
    repo.write({".claude/agents/file.md": agent("helper", "modle: opus")})
    rules = rules_of(repo)
    assert rules.role("sonnet-worker") in rules.roles()
    with pytest.raises(LaunchError, match=r"file\.md:4: `modle`"):
        rules.role("helper")
    assert "file.md:4" in repo.launch("check").stderr


def test_two_files_with_one_name_are_refused_unless_one_is_named_after_it(repo):
    repo.write(
        {".claude/agents/a.md": agent("helper"), ".claude/agents/b.md": agent("helper", "model: opus")}
    )
    with pytest.raises(LaunchError, match=r"b\.md:2: .*taken by .*a\.md"):
        rules_of(repo).role("helper")
    repo.write({".claude/agents/helper.md": agent("helper", "model: haiku")})
    assert rules_of(repo).role("helper").model == "haiku"


def test_an_unknown_role_gets_a_suggestion(repo):
    with pytest.raises(LaunchError, match="Did you mean `sonnet-worker`"):
        rules_of(repo).role("sonet-worker")


def test_the_list_of_roles_prints_names_as_text(repo):
    repo.write({".claude/agents/a.md": agent('"[red]a[/b]"', 'tools: "\\e[2J"')})
    listing = repo.launch("roles").stdout
    assert "[red]a[/b]" in listing and "\x1b" not in listing


@pytest.mark.parametrize(
    ("line", "meant"),
    [("disallowedTools: bash", "Bash"), ("disallowedTools: Read, Wirte", "Write"), ("model: opus.", "opus")],
)
def test_a_slip_that_would_lose_a_restriction_is_refused(line, meant):
    with pytest.raises(Problem, match=f"Did you mean `{meant}`"):
        parse_role("a.md", f"---\nname: a\ndescription: A.\n{line}\n---\n".encode())


@pytest.mark.parametrize(
    "lines",
    [
        "disallowedTools: Shell",
        "disallowedTools: Bash/Write/Edit",
        "disallowedTools: Bash和Write",
        "disallowedTools:\n  Bash: true",
        "deniedTools: Bash",
        "disallowedTools: Bash\ndisallowedTools: Write",
    ],
)
def test_a_restriction_in_a_form_that_takes_nothing_away_is_refused(lines):
    with pytest.raises(Problem, match=r"a\.md:[45]: "):
        parse_role("a.md", f"---\nname: a\ndescription: A.\n{lines}\n---\n".encode())


def test_a_chinese_comma_separates_tools():
    role = parse_role(
        "a.md", "---\nname: a\ndescription: A.\ndisallowedTools: Bash，Edit、Write\n---\n".encode()
    )
    assert role.disallowed_tools == ("Bash", "Edit", "Write")


def test_a_role_saved_as_utf_16_is_not_replaced_by_the_packaged_one(repo):
    repo.write(
        {".claude/agents/mine.md": "---\nname: sonnet-worker\ndescription: A.\n---\n".encode("utf-16")}
    )
    assert "not UTF-8" in repo.launch("session", "sonnet-worker", "--dry-run", code=2).stderr
