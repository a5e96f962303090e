import pytest

from launcher.repo.git import Repo
from launcher.repo.snapshot import Base, snapshot
from launcher.worktrees.pool import Pool
from tests.support import Checkout
from tests.worktrees.conftest import REF, listing, write


def files_of(checkout, commit):
    return checkout.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1]


def test_a_clean_checkout_is_its_head(repo, found):
    head = repo.git("rev-parse", "HEAD")
    assert snapshot(found) == Base(head, head, "main")
    repo.git("checkout", "-q", "--detach")
    assert snapshot(found) == Base(head, head, None)


def test_uncommitted_work_is_taken_and_nothing_of_the_users_is_touched(repo, found):
    repo.commit({".gitignore": ".env\n", "deleted": "x", "forced": "x"})
    (repo.path / "deleted").unlink()
    repo.write({"README.md": "staged"})
    repo.git("add", "README.md")
    repo.write({"README.md": "edited", "新 file": "x", ".env": "secret"})
    before = listing(repo.path), (repo.path / ".git/index").read_bytes(), repo.git("for-each-ref")
    base = snapshot(found)
    assert (listing(repo.path), (repo.path / ".git/index").read_bytes(), repo.git("for-each-ref")) == before
    assert files_of(repo, base.commit) == [".gitignore", "README.md", "forced", "新 file"]
    assert repo.git("show", f"{base.commit}:README.md") == "edited"
    assert repo.git("rev-parse", f"{base.commit}^") == base.head


def test_nested_repositories_and_unignored_dependencies_are_left_out(repo, found):
    repo.write({"env/pyvenv.cfg": "", "env/bin/python": "", "node_modules/a/index.js": "", "clone/file": ""})
    repo.git("init", "-q", "clone")
    assert snapshot(found).commit == repo.git("rev-parse", "HEAD")


def unborn(repo, path):
    repo.git("init", "-q", path)


def sha256(repo, path):
    repo.git("init", "-q", "--object-format=sha256", path)


def linked(repo, path):
    repo.git("worktree", "add", "-q", "-b", "side", path)


def shallow(repo, path):
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), path)


def of_a_bare_clone(repo, path):
    repo.git("clone", "-q", "--bare", ".", f"{path}.git")
    repo.git("-C", f"{path}.git", "worktree", "add", "-q", "-b", "side", path)


def sparse(repo, path):
    repo.git("clone", "-q", ".", path)
    Checkout(path).git("sparse-checkout", "set", "--sparse-index", "elsewhere")


def split_index(repo, path):
    repo.git("clone", "-q", "-c", "core.splitIndex=true", "-c", "feature.manyFiles=true", ".", path)


@pytest.mark.parametrize("make", [unborn, sha256, linked, shallow, of_a_bare_clone, sparse, split_index])
def test_every_kind_of_checkout_goes_from_snapshot_to_saved_work_without_an_identity(
    repo, tmp_path, home, make
):
    repo.commit({"src/a": "x"})
    other = Checkout(tmp_path / "另一个 checkout")
    make(repo, other.path)
    (home / ".gitconfig").unlink()
    other.write({"mine": "x"})
    found = Repo.find(other.path)
    base = snapshot(found)
    worktree = Pool(found).lease()
    worktree.reset(base.commit)
    write(worktree, {"theirs": "x"})
    committed = ["README.md", "src/a"] if base.head else []
    assert all((worktree.path / name).exists() for name in ["mine", *committed])
    assert files_of(other, worktree.save(REF, "Edit").commit) == sorted([*committed, "mine", "theirs"])
    worktree.release()
