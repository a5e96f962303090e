"""What a commit leaves out, and saving while git prunes."""

import shutil

import pytest

from launcher.repo.commits import Change, changes, commit_tree
from launcher.repo.refs import read_ref
from launcher.worktrees import storing
from launcher.worktrees.build_output import HUGE_BYTES
from tests.worktrees.conftest import REF, write


def test_build_output_that_is_not_ignored_is_named_and_not_committed(repo, found, lease):
    worktree = lease()
    output = ["web/node_modules/x/index.js", "env/pyvenv.cfg", "src/__pycache__/a.pyc", "target/CACHEDIR.TAG"]
    written = ["src/a.py", "tests/fixtures/node_modules/y/index.js"]
    write(worktree, dict.fromkeys([*output, *written], "x"))
    write(worktree, {".pytest_cache/.gitignore": "*\n", "data.csv": "x" * (HUGE_BYTES + 1)})
    shutil.copy("/bin/true", worktree.path / "app")
    saved = worktree.save(REF, "Edit")
    assert saved.left_out == ("app", "data.csv", "env", "src/__pycache__", "target", "web/node_modules")
    assert changes(found, "HEAD", saved.commit) == [Change("A", path) for path in written]
    assert repo.git("ls-tree", "-r", "--name-only", f"{REF}+left-out").split() == ["app", "data.csv"]


def test_source_that_an_ignore_rule_swallows_is_named_and_build_output_is_not(repo, lease):
    repo.commit({".gitignore": "lib/\nbuild/\n*.log\n__pycache__\n", "web/tsconfig.json": "{}"})
    worktree = lease()
    swallowed = ("src/build/steps.py", "src/lib/x.py")
    output = [
        "build/lib/x.py",
        "web/lib/index.js",
        "web/lib/index.d.ts",
        "a.log",
        "src/lib/__pycache__/x.pyc",
    ]
    write(worktree, dict.fromkeys([*swallowed, *output], "x"))
    saved = worktree.save(REF, "Edit")
    assert (saved.ignored_sources, saved.left_out) == (swallowed, ())


def test_a_claim_survives_the_pruning_of_a_start_that_no_branch_holds(repo, found, lease):
    repo.write({"uncommitted": "x"})
    worktree = lease()
    worktree.claim(REF)
    write(worktree, {"half": "done"})
    repo.git("gc", "-q", "--prune=now")
    worktree.release()
    assert changes(found, "HEAD", REF) == [Change("A", "half"), Change("A", "uncommitted")]
    assert read_ref(found, f"{REF}+start") is None


def test_an_idle_worktree_whose_commit_was_pruned_is_made_anew(repo, lease):
    repo.write({"uncommitted": "x"})
    worktree = lease()
    repo.git("gc", "-q", "--prune=now")
    worktree.reset(repo.git("rev-parse", "HEAD"))
    assert not (worktree.path / "uncommitted").exists()


@pytest.mark.parametrize("moment", ["before the commit", "before the ref"])
def test_pruning_in_the_middle_of_a_save_loses_nothing(repo, found, lease, monkeypatch, moment):
    worktree, prunings = lease(), [moment]

    def prune_once(now):
        if now in prunings:
            prunings.clear()
            repo.git("prune")

    def commit_with_pruning(*arguments):
        prune_once("before the commit")
        commit = commit_tree(*arguments)
        prune_once("before the ref")
        return commit

    monkeypatch.setattr(storing, "commit_tree", commit_with_pruning)
    write(worktree, {"new": "work"})
    worktree.save(REF, "Edit")
    assert (prunings, repo.git("show", f"{REF}:new")) == ([], "work")
