"""Which remote a pull request's branch is pushed to."""

import os

import pytest

from launcher.errors import LaunchError
from launcher.landing.pull_request import require_ready


@pytest.fixture(autouse=True)
def gh_on_path(tmp_path, monkeypatch):
    """It is looked for, and never run."""
    (tmp_path / "gh").touch(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("remotes", "settings", "chosen"),
    [
        ("work", {}, "work"),
        ("origin work", {"branch.main.remote": "work"}, "work"),
        ("origin upstream", {"branch.main.remote": "upstream"}, "origin"),
        ("origin fork", {"branch.main.remote": "origin", "remote.pushDefault": "fork"}, "fork"),
        ("origin fork", {"branch.main.pushRemote": "origin", "remote.pushDefault": "fork"}, "origin"),
    ],
)
def test_the_remote_is_gits_own_choice_unless_that_is_the_upstream_of_a_fork(
    repo, found, remotes, settings, chosen
):
    for name in remotes.split():
        repo.git("remote", "add", name, f"../{name}")
    for name, value in settings.items():
        repo.git("config", name, value)
    assert require_ready(found, "main") == chosen


def test_without_a_remote_the_user_is_told_to_add_one(found):
    with pytest.raises(LaunchError, match="git remote add"):
        require_ready(found, "main")
