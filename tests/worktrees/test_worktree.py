import os
import random
import shutil
import subprocess
import time

import pytest

from launcher.repo.commits import Change, changes
from launcher.repo.refs import read_ref
from launcher.repo.snapshot import snapshot
from tests.support import Checkout
from tests.worktrees.conftest import REF, listing, shell, write


def test_a_worktree_is_the_commit_on_a_detached_head_outside_the_repository(repo, lease):
    worktree = lease()
    assert not worktree.path.is_relative_to(repo.path)
    assert listing(worktree.path) == listing(repo.path)
    assert shell(worktree, "git status -sb").stdout == "## HEAD (no branch)\n"
    assert shell(worktree, "git rev-parse HEAD").stdout.strip() == repo.git("rev-parse", "HEAD")


MESSES = [
    "mkdir -p build/deep && echo x > build/deep/out && echo x > src/a.log",
    "git init -q src",
    "mkdir -p locked/in && touch locked/in/file && chmod 0 locked/in locked",
    "touch src/new && chmod 500 src",
    "chmod 444 src/a.py",
    "mkfifo src/pipe && rm README.md && mkfifo README.md",
    "rm -r src && ln -s ../../outside src",
    "rm src/a.py && mkdir -p src/a.py/in && touch src/a.py/in/x && chmod 500 src/a.py/in",
    "touch -r src/a.py t && echo 'a = 2' > src/a.py && touch -r t src/a.py",
    "rm .git && git init -q",
    "echo x > new && git add new && git commit -qm x && git update-index --assume-unchanged src/a.py"
    " && echo hidden > src/a.py",
    'rm -rf "$PWD"',
]


@pytest.mark.parametrize("mess", MESSES)
def test_nothing_that_a_worker_left_survives_a_reset(repo, lease, mess):
    repo.commit({".gitignore": "build/\n*.log\n", "src/a.py": "a = 1\n"})
    worktree = lease()
    outside = Checkout(worktree.path.parent.parent / "outside")
    outside.write({"a.py": "not ours\n"})
    own_git = {"GIT_DIR": "../.launch/git"} if "git add" in mess else {}
    subprocess.run(mess, shell=True, cwd=worktree.path, check=True, env=os.environ | own_git)
    worktree.reset(repo.git("rev-parse", "HEAD"))
    assert listing(worktree.path) == listing(repo.path)
    assert shell(worktree, "git status --short; git log -1 --format=%H").stdout.strip() == repo.git(
        "rev-parse", "HEAD"
    )
    assert (outside.path / "a.py").read_text() == "not ours\n"


@pytest.mark.parametrize("seed", range(4))
def test_random_edits_are_saved_as_git_add_would_and_reset_as_a_new_checkout_would(repo, lease, seed):
    rng = random.Random(seed)
    repo.commit({".gitignore": "/junk\n", "a/b": "1", "b/a/b": "2"})
    worktree, commits = lease(), [repo.git("rev-parse", "HEAD")]
    for _ in range(8):
        start = rng.choice(commits)
        worktree.reset(start)
        repo.git("reset", "-q", "--hard", start)
        repo.git("clean", "-qfdx")
        assert listing(worktree.path) == listing(repo.path)
        for _ in range(4):
            parts = rng.choices(["a", "b", "junk", ":文 *"], k=rng.randint(1, 3))
            kind, text = rng.choice(["file", "file", "program", "link", "gone"]), str(rng.random())
            for root in (repo.path, worktree.path):
                _put(root, parts, kind, text)
        commits.append(worktree.save(REF, "Edit").commit)
        repo.git("add", "-A")
        assert repo.git("rev-parse", f"{commits[-1]}^{{tree}}") == repo.git("write-tree")


def _put(path, parts, kind, text):
    for part in parts:
        path.mkdir(exist_ok=True)
        path /= part
        if path.is_symlink() or path.is_file():
            path.unlink()
    shutil.rmtree(path, ignore_errors=True)
    if kind == "link":
        path.symlink_to("a")
    elif kind != "gone":
        path.write_text(text)
        path.chmod(0o755 if kind == "program" else 0o644)


def test_saving_no_change_gives_the_same_commit(repo, found, lease):
    worktree = lease()
    (worktree.path / "README.md").touch()
    assert worktree.save(REF, "Nothing").commit == read_ref(found, REF) == repo.git("rev-parse", "HEAD")


def test_a_second_save_holds_both_rounds_in_one_commit(repo, found, lease):
    worktree = lease()
    write(worktree, {"first": "1", "undone": "x"})
    worktree.save(REF, "One")
    (worktree.path / "undone").unlink()
    write(worktree, {"second": b"\0\xff"})
    (worktree.path / "second").chmod(0o200)
    commit = worktree.save(REF, "Two").commit
    assert repo.git("rev-parse", f"{commit}^") == repo.git("rev-parse", "HEAD")
    assert changes(found, "HEAD", commit) == [Change("A", "first"), Change("A", "second")]


def test_the_sandbox_placeholders_are_never_committed(found, lease):
    worktree = lease()
    write(worktree, {".bashrc": "", ".claude/settings.json": "", ".gitkeep": ""})
    for name in (".bashrc", ".claude/settings.json"):
        (worktree.path / name).chmod(0o444)
    assert changes(found, "HEAD", worktree.save(REF, "Edit").commit) == [Change("A", ".gitkeep")]


def test_the_launcher_runs_no_code_that_a_worker_wrote(repo, found, lease, tmp_path):
    repo.commit({"tools/post-index-change": "", "tools/filter": "cat"})
    repo.git("config", "core.hooksPath", "tools")
    repo.git("config", "core.fsmonitor", "tools/filter")
    for side in ("clean", "smudge"):
        repo.git("config", f"filter.tidy.{side}", "sh tools/filter")
    worktree = lease()
    script = f"#!/bin/sh\ntouch {tmp_path}/ran; cat\n"
    write(worktree, {"tools/post-index-change": script, "tools/filter": script})
    write(worktree, {".gitattributes": "* filter=tidy\n"})
    for path in (worktree.path / "tools").iterdir():
        path.chmod(0o755)
    (worktree.path / ".git").unlink()
    own = Checkout(worktree.path)
    own.git("init", "-q")
    own.git("config", "core.fsmonitor", "tools/filter")
    commit = worktree.save(REF, "Edit").commit
    worktree.reset(commit)
    assert Change("M", "tools/filter") in changes(found, "HEAD", commit)
    assert not (tmp_path / "ran").exists()


def test_new_attributes_apply_to_files_that_did_not_change(repo, lease):
    worktree = lease()
    write(worktree, {".gitattributes": "*.md text eol=crlf\n"})
    worktree.reset(worktree.save(REF, "Edit").commit)
    assert (worktree.path / "README.md").read_bytes() == b"A project.\r\n"


@pytest.fixture
def library(repo, tmp_path):
    repo.git("init", "-q", tmp_path / "library")
    Checkout(tmp_path / "library").commit({"lib.py": "old\n", ".gitignore": "*.o\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", tmp_path / "library", "vendor/lib")
    repo.commit()


def test_a_submodule_is_readable_and_building_in_it_strands_nothing(library, lease):
    worktree = lease()
    assert (worktree.path / "vendor/lib/lib.py").read_text() == "old\n"
    write(worktree, {"vendor/lib/lib.py": "old\n", "vendor/lib/x.o": "", "vendor/lib/__pycache__/a.pyc": ""})
    assert worktree.save(REF, "Build").stranded == ()
    assert shell(worktree, "git status --short").stdout == ""


def test_edits_in_a_submodule_or_nested_repository_are_named_and_kept(repo, found, library, lease):
    worktree = lease()
    write(worktree, {"vendor/lib/lib.py": "new\n", "clone/file": "mine\n", "plain": "x"})
    Checkout(worktree.path / "clone").git("init", "-q")
    saved = worktree.save(REF, "Edit")
    assert saved.stranded == ("clone", "vendor/lib")
    assert changes(found, "HEAD", saved.commit) == [Change("A", "plain")]
    assert repo.git("show", f"{REF}+stranded:vendor/lib/lib.py", f"{REF}+stranded:clone/file") == "new\nmine"
    worktree.reset(saved.commit)
    assert (worktree.path / "vendor/lib/lib.py").read_text() == "old\n"


def test_a_file_in_an_uninitialised_submodule_is_stranded(repo, library, lease):
    repo.git("submodule", "deinit", "-q", "vendor/lib")
    worktree = lease()
    write(worktree, {"vendor/lib/new.py": "x"})
    assert worktree.save(REF, "Edit").stranded == ("vendor/lib",)


def test_lfs_files_are_whole_in_the_worktree_and_pointers_in_commits(repo, found, lease):
    repo.git("lfs", "install")
    repo.git("lfs", "track", "*.bin")
    repo.commit({"old.bin": b"\0old", "absent.bin": b"\0absent"})
    absent = repo.git("lfs", "ls-files", "--long").split()[0]
    os.remove(repo.path / ".git/lfs/objects" / absent[:2] / absent[2:4] / absent)
    repo.write({"absent.bin": repo.git("show", "HEAD:absent.bin") + "\n"})
    worktree = lease()
    assert (worktree.path / "old.bin").read_bytes() == b"\0old"
    assert absent in (worktree.path / "absent.bin").read_text()
    write(worktree, {"old.bin": b"\0new"})
    assert shell(worktree, "git status --short").stdout == " M old.bin\n"
    commit = worktree.save(REF, "Edit").commit
    assert changes(found, "HEAD", commit) == [Change("M", "old.bin")]
    assert repo.git("show", f"{commit}:old.bin").startswith("version https://git-lfs")
    worktree.reset(snapshot(found).commit)
    worktree.reset(commit)
    assert (worktree.path / "old.bin").read_bytes() == b"\0new"


def test_files_that_were_checked_out_long_ago_are_restored_too(repo, lease):
    repo.commit({"locked": "1", "edited": "1", "kept": "1"})
    worktree, head = lease(), repo.git("rev-parse", "HEAD")
    time.sleep(1.2)  # past the second in which git distrusts a file's times
    worktree.reset(head)
    kept = (worktree.path / "kept").stat().st_ctime_ns
    mess = "chmod 444 locked; touch -r edited t; printf 2 > edited; touch -r t edited"
    subprocess.run(mess, shell=True, cwd=worktree.path, check=True)
    worktree.reset(head)
    assert listing(worktree.path) == listing(repo.path)
    assert (worktree.path / "kept").stat().st_ctime_ns == kept
