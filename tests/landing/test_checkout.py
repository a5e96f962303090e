import subprocess
from collections import namedtuple

import pytest

from launcher.errors import LaunchError
from launcher.landing.checkout import land_in_checkout, plan_for_checkout
from launcher.landing.result import Result, patches_between
from launcher.repo.snapshot import snapshot
from tests.worktrees.conftest import REF, listing, write

LINES = "1\n2\n3\n4\n5\n"
Landed = namedtuple("Landed", "commits files")


def land(found, base, tip):
    plan = plan_for_checkout(found, Result(base, tip, patches_between(found, base.commit, tip)))
    return Landed(land_in_checkout(found, plan, None) if plan.files else 0, len(plan.files))


@pytest.fixture
def batch(repo, found, lease):
    """Run a batch with one commit for each dict of files (None deletes); returns what lands it."""
    repo.commit({"a": LINES, ".gitignore": "*.log\ncache\n", "src/b": "b"})

    def batch(*units):
        base, worktree = snapshot(found), lease()
        tip = base.commit
        for number, files in enumerate(units):
            for name in [name for name in files if files[name] is None]:
                (worktree.path / name).unlink()
                del files[name]
                if not any((folder := (worktree.path / name).parent).iterdir()):
                    folder.rmdir()
            write(worktree, files)
            tip = worktree.save(REF, f"Unit {number}\n\nLaunch-Role: worker").commit
            worktree.reset(tip)
        return lambda: land(found, base, tip)

    return batch


def state(repo):
    return listing(repo.path), repo.git("ls-files", "--stage"), repo.git("rev-parse", "HEAD")


def test_a_clean_checkout_gets_the_users_commits_even_after_head_moved_on(repo, batch):
    landing = batch({"a": LINES.replace("1", "one")}, {"新 file": b"\0"})
    repo.commit({"a": LINES.replace("5", "five")}, "Mine")
    repo.git("config", "merge.ff", "false")
    assert landing() == Landed(commits=2, files=2)
    assert repo.git("log", "-3", "--format=%s, %an, %cn").splitlines() == [
        f"{subject}, Test User, Test User" for subject in ("Unit 1", "Unit 0", "Mine")
    ]
    assert repo.git("log", "-1", "--format=%(trailers)") == "Launch-Role: worker"
    assert (repo.path / "a").read_text() == "one\n2\n3\n4\nfive\n"
    assert repo.git("status", "--short") == ""
    before = state(repo)
    assert landing() == Landed(0, 0)
    assert state(repo) == before


def test_a_dirty_base_never_reaches_the_branch(repo, batch):
    repo.write({"private": "notes"})
    landing = batch({"a": "new"})
    (repo.path / "private").unlink()
    assert landing() == Landed(commits=0, files=1)
    assert repo.git("status", "--short") == " M a"
    assert landing() == Landed(0, 0)


@pytest.mark.parametrize(
    "meanwhile",
    [
        "echo x > untracked",
        "echo x >> README.md && git add README.md",
        "cp README.md ../kept && echo x > README.md && git add README.md && cp ../kept README.md",
        "rm ~/.gitconfig",
    ],
)
def test_otherwise_the_result_arrives_uncommitted_and_the_index_is_left_alone(repo, batch, meanwhile):
    landing = batch({"a": "new", "src/b": None, "src": "now a file"})
    subprocess.run(meanwhile, shell=True, cwd=repo.path, check=True)
    before = state(repo)
    assert landing() == Landed(commits=0, files=3)
    assert state(repo)[1:] == before[1:]
    assert [(repo.path / name).read_text() for name in ("a", "src")] == ["new", "now a file"]


@pytest.mark.parametrize(
    ("mine", "theirs", "named"),
    [
        ({"a": "mine"}, {"a": "theirs"}, "changed a"),
        ({"new": "mine"}, {"new": "theirs"}, "changed new"),
        ({"x.log": "mine"}, {".gitignore": "", "x.log": "theirs"}, "x.log"),
        ({"cache": "mine"}, {".gitignore": "", "cache/x": "theirs"}, "cache"),
        ({"src/x.log": "mine"}, {"src/b": None, "src": "theirs"}, "src/x.log"),
    ],
)
def test_a_conflict_names_the_files_and_changes_nothing(repo, batch, mine, theirs, named):
    landing = batch({"README.md": "harmless"}, dict(theirs))
    repo.write(mine)
    before = state(repo)
    with pytest.raises(LaunchError, match=named):
        landing()
    assert state(repo) == before


def test_a_conflict_that_a_later_unit_takes_back_leaves_no_markers_in_history(repo, batch):
    landing = batch({"a": "theirs", "x": "1"}, {"a": LINES}, {"y": "2"})
    repo.commit({"a": "mine"})
    assert landing() == Landed(commits=2, files=2)
    assert repo.git("show", "HEAD^:a") == "mine"


def test_commits_are_signed_as_configured_and_a_failure_to_sign_changes_nothing(repo, batch, tmp_path):
    landing = batch({"a": "new"})
    signer = tmp_path / "gpg"
    signer.write_text("#!/bin/sh\nexit 1\n")
    signer.chmod(0o755)
    repo.git("config", "commit.gpgSign", "true")
    repo.git("config", "gpg.program", signer)
    before = state(repo)
    with pytest.raises(LaunchError, match=r"Nothing was landed.*sign"):
        landing()
    assert state(repo) == before
    signer.write_text("#!/bin/sh\ncat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature\n")
    landing()
    assert "gpgsig signature" in repo.git("cat-file", "commit", "HEAD")


def test_an_edit_hidden_from_git_status_is_not_overwritten(repo, batch):
    landing = batch({"a": "theirs"})
    repo.git("update-index", "--assume-unchanged", "a")
    repo.write({"a": "mine"})
    with pytest.raises(LaunchError, match="assume-unchanged flag hides your edits of a"):
        landing()
    assert (repo.path / "a").read_text() == "mine"


def test_uncommitted_changes_outside_a_sparse_checkout_are_written_out(repo, batch):
    repo.git("sparse-checkout", "set", "--sparse-index", "elsewhere")
    repo.write({"dirty": "x"})
    assert batch({"src/b": "new", "src/c": "added"})() == Landed(commits=0, files=2)
    assert [(repo.path / name).read_text() for name in ("src/b", "src/c")] == ["new", "added"]


@pytest.mark.parametrize(
    ("meanwhile", "cause"),
    [
        ("git switch -qc other", "this checkout is on other"),
        ("git switch -q --detach", "a detached HEAD"),
        ("GIT_SEQUENCE_EDITOR='sed -i 1ibreak' git rebase -qi HEAD~", "A rebase is under way"),
        (
            "echo 1 > x; git add x; git stash -q; echo 2 > x; git add x; git commit -qm x; ! git stash pop",
            "unresolved conflicts",
        ),
    ],
)
def test_nothing_is_written_into_another_branch_or_a_rebase(repo, batch, meanwhile, cause):
    landing = batch({"a": "new"})
    subprocess.run(meanwhile, shell=True, cwd=repo.path, check=True)
    before = state(repo)
    with pytest.raises(LaunchError, match=cause):
        landing()
    assert state(repo) == before


def test_the_only_copy_of_a_file_is_never_deleted(repo, batch):
    repo.write({"notes": "untracked", "a": "edited"})
    batch({"notes": None, "a": None, "src/b": None})()
    assert [(repo.path / name).exists() for name in ("notes", "a", "src/b")] == [True, True, False]


def test_the_only_copy_of_a_file_does_not_give_way_to_a_folder(repo, batch):
    repo.write({"notes": "untracked"})
    with pytest.raises(LaunchError, match="in the way: notes"):
        batch({"notes": None, "notes/a": "a"})()
