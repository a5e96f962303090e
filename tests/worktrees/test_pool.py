import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from launcher.errors import LaunchError
from launcher.repo.commits import Change, changes
from launcher.repo.refs import read_ref, set_ref
from launcher.worktrees.pool import Pool
from tests.support import PROJECT
from tests.worktrees.conftest import REF, listing, write

START = f"""
import os, sys
sys.path.insert(0, {str(PROJECT)!r})
from launcher.repo.git import Repo
from launcher.worktrees.pool import Pool
pool = Pool(Repo.find())
worktree = pool.lease()
"""


def launcher(repo, code, *wrapper):
    command = [*wrapper, sys.executable, "-c", START + code]
    return subprocess.run(command, cwd=repo.path, capture_output=True, text=True)


@pytest.fixture
def killed(repo):
    """A launcher that was killed while its worker wrote."""
    code = f"""
worktree.reset({repo.git("rev-parse", "HEAD")!r})
worktree.claim({REF!r})
(worktree.path / "half").write_text("done")
(worktree.path.parent / ".launch/index.next.lock").touch()
os.kill(os.getpid(), 9)
"""
    assert launcher(repo, code).returncode == -9


@pytest.mark.parametrize("then", [Pool.rescue, Pool.clean, lambda pool: pool.lease().release()])
def test_the_work_of_a_killed_launcher_is_committed_before_anything_else(killed, found, pool, then):
    then(pool)
    assert changes(found, "HEAD", REF) == [Change("A", "half")]


def test_a_late_rescue_does_not_replace_newer_work(killed, repo, found, pool):
    set_ref(found, REF, repo.git("rev-parse", "HEAD"))
    pool.rescue()
    assert changes(found, "HEAD", REF) == []
    assert changes(found, "HEAD", f"{REF}+rescued") == [Change("A", "half")]


def test_a_new_repository_in_the_same_place_starts_afresh(killed, repo, found, lease):
    shutil.rmtree(repo.path)
    repo.path.mkdir()
    repo.git("init", "-q")
    repo.commit({"other": "x"})
    assert listing(lease().path) == listing(repo.path)
    assert read_ref(found, REF) is None


def test_a_claim_is_left_alone_while_leased_and_saved_on_release(found, pool, lease):
    worktree = lease()
    worktree.claim(REF)
    write(worktree, {"half": "done"})
    pool.rescue()
    assert read_ref(found, REF) is None
    worktree.release()
    assert changes(found, "HEAD", REF) == [Change("A", "half")]


def test_work_that_git_refuses_is_kept_and_stops_nobody(pool, lease, capsys):
    worktree = lease()
    worktree.claim(REF)
    write(worktree, {".gitattributes": "work working-tree-encoding=UTF-16", "work": "not UTF-16"})
    worktree.release()
    assert lease().path != worktree.path
    assert pool.clean() == 0
    assert (worktree.path / "work").read_text() == "not UTF-16"
    assert capsys.readouterr().err.count(f"unsaved work stays in {worktree.path}") == 1


def test_worktrees_are_reused_by_preference_and_never_shared(repo, pool, lease):
    first, second, check = lease(), lease(), lease()
    elsewhere = launcher(repo, "print(worktree.path)").stdout.strip()
    assert len({str(first.path), str(second.path), str(check.path), elsewhere}) == 4
    for worktree in (first, second, check):
        worktree.release()
    again = [pool.lease(prefer=second.path), pool.lease(prefer=second.path)]
    assert [worktree.path for worktree in again] == [second.path, first.path]
    assert pool.clean() == 1
    assert (first.path.exists(), check.path.exists()) == (True, False)


def test_threads_each_save_their_own_work(repo, found, pool):
    head = repo.git("rev-parse", "HEAD")

    def unit(name):
        worktree = pool.lease()
        worktree.reset(head)
        write(worktree, {name: name})
        commit = worktree.save(f"refs/launch/{name}", name).commit
        worktree.release()
        return changes(found, head, commit)

    names = [f"unit{number}" for number in range(24)]
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(unit, names)) == [[Change("A", name)] for name in names]


@pytest.mark.parametrize("step", range(1, 60, 6))
def test_a_reset_that_was_killed_at_any_step_heals(repo, pool, lease, step):
    repo.commit({".gitignore": "node_modules\n", "src/old": "x"})
    repo.write({f"node_modules/{name}/index.js": name for name in "abc"})
    old = repo.git("rev-parse", "HEAD")
    repo.commit({"src/new": "x"})
    code = f"""
steps = iter(range({step}))
def die(event, args):
    if event in ("os.symlink", "os.mkdir", "os.remove", "os.rename", "os.link", "subprocess.Popen"):
        next(steps, None) is None and os.kill(os.getpid(), 9)
sys.addaudithook(die)
while True:
    worktree.reset({old!r})
    (worktree.path / "node_modules/a").unlink()
    worktree.reset({repo.git("rev-parse", "HEAD")!r})
"""
    assert launcher(repo, code).returncode == -9
    worktree = lease()
    assert worktree.path.parent.name == "work-0"
    assert sorted(path.name for path in worktree.path.glob("src/*")) == ["new", "old"]
    assert sorted(path.read_text() for path in worktree.path.glob("node_modules/*/index.js")) == list("abc")


@pytest.mark.parametrize("name", ["tracked", ".env"])
def test_a_full_disk_is_named_as_the_cause(repo, home, name):
    repo.commit({".gitignore": ".env\n", ".worktreeinclude": ".env\n", name: "x" * 300_000})
    (home / ".cache").mkdir()
    small = ("bwrap", "--dev-bind", "/", "/", "--size", "200000", "--tmpfs", home / ".cache")
    result = launcher(repo, f"worktree.reset({repo.git('rev-parse', 'HEAD')!r})", *small)
    assert "DiskFull: The disk is full" in result.stderr.splitlines()[-1]


def test_a_cache_inside_the_repository_is_refused(repo, found, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(repo.path / "cache"))
    with pytest.raises(LaunchError, match="XDG_CACHE_HOME"):
        Pool(found).lease()


def test_unsaved_work_in_a_worktree_of_release_0_1_is_rescued(killed, found, pool, home):
    record = next(home.glob(".cache/launch/worktrees/*/work-0/.launch/contents.json"))
    fields = json.loads(record.read_text())
    del fields["seen_at"]
    record.write_text(json.dumps(fields).replace('"extras"', '"supplies"'))
    pool.rescue()
    assert changes(found, "HEAD", REF) == [Change("A", "half")]
