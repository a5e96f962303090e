"""Every test runs in an environment built from nothing: scratch HOME, dummy key, the pinned client."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from launcher.client.binary import carried_client
from launcher.rehearsal.api import ScriptedApi
from tests.batch.scenario import Scenario, cast
from tests.support import Checkout

# Tools such as node and git may live anywhere on the developer's PATH.
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
# To try another release of the client, name it in LAUNCH_TEST_CLIENT.
CLIENT = os.environ.get("LAUNCH_TEST_CLIENT") or carried_client()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    home.mkdir()
    (home / ".gitconfig").write_text(
        "[user]\nname = Test User\nemail = test@example.com\n[init]\ndefaultBranch = main\n"
    )
    for name in [name for name in os.environ if not name.startswith("PYTEST_")]:
        monkeypatch.delenv(name)
    fresh = {
        "HOME": home,
        "PATH": PATH,
        "LANG": "C.UTF-8",
        "GIT_CONFIG_NOSYSTEM": 1,
        "LAUNCH_CLAUDE": CLIENT,
    }
    for name, value in fresh.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(tmp_path)
    return home


@pytest.fixture
def api(home, monkeypatch):
    """The scripted API, which every client started by the test talks to. Set `api.script`."""
    with ScriptedApi() as api:
        for name, value in api.env.items():
            monkeypatch.setenv(name, value)
        yield api


@pytest.fixture
def repo(tmp_path):
    """A repository with one commit and no rules of its own."""
    subprocess.run(["git", "init", "-q", tmp_path / "repo"], check=True)
    checkout = Checkout(tmp_path / "repo")
    checkout.commit({"README.md": "A project.\n"})
    return checkout


@pytest.fixture
def scene(repo, api):
    """A repository and a scripted API in which, until told otherwise, every worker does its job."""
    api.script = cast()
    return Scenario(repo, api)
