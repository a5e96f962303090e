import pytest

from tests.rules.support import agent, rules_of
from tests.support import launch


@pytest.mark.parametrize("folder", ["", "tools/my rules/"])
def test_init_writes_rules_that_are_used_and_guarded(repo, folder):
    (repo.path / "src").mkdir()
    launch("init", *["--dir", folder] * bool(folder), cwd=repo.path / "src")
    repo.commit()
    rules = rules_of(repo)
    assert rules.protocol.path == f"{folder}protocol/dispatch.md"
    assert rules.role("researcher").path == f"{folder}agents/researcher.md"
    with pytest.raises(AssertionError, match="is empty"):
        repo.commit({rules.protocol.path: ""})


def test_init_fills_gaps_and_overwrites_nothing(repo):
    mine = {
        "launch.toml": 'jobs = 2\nagents = "team"\n',
        "protocol/dispatch.md": "My rules.\n",
        "team/boss.md": agent("manager", "protocol: dispatch"),
    }
    repo.write(mine)
    assert "Wrote team/coordinator.md" in repo.launch("init").stdout
    assert {path: (repo.path / path).read_text() for path in mine} == mine
    assert rules_of(repo).role("manager").path == "team/boss.md"


@pytest.mark.parametrize(
    ("files", "args"),
    [({}, ["--dir", "../out"]), ({"agents": "a file"}, []), ({"launch.toml": ""}, ["--dir", "rules"])],
)
def test_an_init_that_cannot_finish_writes_nothing(repo, files, args):
    repo.commit(files | {"a": ""})
    repo.launch("init", *args, code=2)
    assert repo.git("status", "--short") == ""
    assert not (repo.path.parent / "out").exists()
