"""What users and leads are told about this repository's workers."""

import json
import tomllib

import pytest

from launcher.rules.config import parse_config
from tests.rules.support import agent, rules_of


def test_a_lead_is_told_of_the_projects_roles_check_and_what_is_trusted(repo):
    assert "## In this repository" not in rules_of(repo).prompt(rules_of(repo).role("manager"))
    config = 'check = "make test"\n[sandbox]\nhosts = ["pypi.org"]\n'
    repo.commit({"launch.toml": config, ".claude/agents/dba.md": agent("dba", "model: opus")})
    assert "pypi.org" not in rules_of(repo).prompt(rules_of(repo).role("manager"))
    repo.launch("trust")
    rules = rules_of(repo)
    told = rules.prompt(rules.role("manager")).partition("## In this repository")[2]
    assert all(fact in told for fact in ("`make test`", "pypi.org", "`dba` (opus)"))
    assert "make test" not in rules.prompt(rules.role("dba"))


def test_roles_names_what_workers_do_not_get(repo):
    hooks = {
        "Stop": [{"hooks": [{"type": "prompt", "prompt": "Done?"}, {"type": "command", "command": "true"}]}]
    }
    settings = {"hooks": hooks, "env": {"MAX_THINKING_TOKENS": "1"}, "enabledPlugins": {"lint@shop": True}}
    repo.write(
        {
            ".claude/settings.json": json.dumps(settings),
            ".mcp.json": json.dumps({"mcpServers": {"web": {"type": "http", "url": "http://web.invalid"}}}),
            ".claude/agents/dba.md": agent("dba", "tools: Read, LSP\nmcpServers: [web]"),
        }
    )
    notes = repo.launch("roles").stderr.splitlines()
    things = [
        "MAX_THINKING_TOKENS",
        "lint@shop",
        "Stop hook of type prompt",
        "not a stdio server (for dba)",
        "LSP",
    ]
    assert [sum(thing in note for note in notes) for thing in things] == [1] * 5
    assert len(notes) == 5


@pytest.mark.parametrize(
    ("files", "setup", "host"),
    [
        (["pyproject.toml", "uv.lock"], "uv sync", "pypi.org"),
        (["package.json", "pnpm-lock.yaml"], "pnpm install", "registry.npmjs.org"),
        (["Cargo.toml"], "", "index.crates.io"),
    ],
)
def test_init_proposes_a_setup_and_hosts_but_opens_nothing(repo, files, setup, host):
    repo.write(dict.fromkeys(files, ""))
    proposal = parse_config(repo.launch("init").stdout.partition("`launch trust`:")[2].encode())
    assert setup in (proposal.setup or "") and host in proposal.sandbox.hosts
    assert set(tomllib.loads((repo.path / "launch.toml").read_text())) == {"protocol", "agents"}
