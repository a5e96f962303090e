import subprocess

import pytest

from launcher.repo.git import Repo
from launcher.repo.snapshot import snapshot
from launcher.rules import Access
from launcher.sandbox import Sandbox
from launcher.worktrees.pool import Pool
from tests.support import Checkout

REF = "refs/launch/batch/unit"


@pytest.fixture
def found(repo):
    return Repo.find(repo.path)


@pytest.fixture
def pool(found):
    return Pool(found)


@pytest.fixture
def lease(found, pool):
    """Lease a worktree, reset to the checkout as it stands."""
    leased = []

    def lease(pool=pool):
        leased.append(pool.lease())
        leased[-1].reset(snapshot(found).commit)
        return leased[-1]

    yield lease
    for worktree in leased:
        worktree.release()


def write(worktree, files):
    Checkout(worktree.path).write(files)


def listing(folder):
    """Every entry but the root's .git, with its mode and content."""
    paths = (path for path in folder.rglob("*") if path.relative_to(folder).parts[0] != ".git")
    return {str(path.relative_to(folder)): (path.lstat().st_mode, _content(path)) for path in paths}


def _content(path):
    return path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes()


def shell(worktree, command):
    """Run a command as a check."""
    sandbox = Sandbox(worktree._repo, Access(), enabled=True)
    with sandbox.shell(worktree.path, worktree.env()) as confined:
        start = confined.command(f"exec 2>&1\n{command}")
        return subprocess.run(start.argv, env=start.env, text=True, stdout=subprocess.PIPE)
