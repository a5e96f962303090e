import pytest

from launcher.repo.commits import Change, changes, commit_tree, diff, merge, with_markers
from launcher.repo.refs import delete_refs, read_ref, set_ref
from tests.worktrees.conftest import REF

LINES = "1\n2\n3\n4\n5\n"


@pytest.fixture
def commit(repo):
    def commit(files, on="HEAD", remove=()):
        repo.git("checkout", "-q", "--detach", on)
        for name in remove:
            repo.git("rm", "-q", name)
        repo.commit(files)
        return repo.git("rev-parse", "HEAD")

    return commit


def test_a_commit_needs_no_identity_is_never_signed_and_takes_any_message(repo, found, home):
    (home / ".gitconfig").write_text("[commit]\ngpgSign = true\n[gpg]\nprogram = false\n")
    made = commit_tree(found, "HEAD", None, "--修复\0 it\n\n" + "x" * 200_000)
    assert repo.git("log", "--format=%an %s", made) == "launch --修复 it"


def test_refs_are_deleted_by_the_start_of_their_name(repo, found):
    head = repo.git("rev-parse", "HEAD")
    for name in ("b1/base", "b1/u/1", "b1/u2", "b10/base"):
        set_ref(found, f"refs/launch/{name}", head)
    delete_refs(found, "refs/launch/b1/u")
    assert [read_ref(found, f"refs/launch/b1/{name}") for name in ("base", "u/1", "u2")] == [head, None, None]
    delete_refs(found, "refs/launch/b1/")
    assert repo.git("for-each-ref", "--format=%(refname)", "refs/launch") == "refs/launch/b10/base"


def test_a_ref_lock_left_by_a_killed_git_heals(repo, found):
    repo.write({f".git/{REF}.lock": ""})
    set_ref(found, REF, repo.git("rev-parse", "HEAD"))
    assert read_ref(found, REF) == repo.git("rev-parse", "HEAD")


def test_a_rename_is_a_deletion_and_an_addition(found, commit):
    old = commit({"a": LINES})
    new = commit({"新 name\n": LINES, "README.md": "x"}, remove=["a"])
    assert changes(found, old, new) == [Change("M", "README.md"), Change("D", "a"), Change("A", "新 name\n")]


def test_a_diff_is_readable_and_runs_no_converter(repo, found, commit):
    repo.git("config", "diff.external", "false")
    repo.git("config", "diff.x.textconv", "false")
    patch = diff(found, "main", commit({".gitattributes": "* diff=x\n", "文.txt": b"caf\xe9\n"}))
    assert "+++ b/文.txt" in patch
    assert "+caf\ufffd" in patch


def test_a_merge_takes_the_base_it_is_given_so_it_can_revert(repo, found, commit):
    base = commit({"a": LINES})
    first = commit({"a": LINES.replace("1", "one")})
    second = commit({"a": LINES.replace("1", "one").replace("5", "five")})
    merged = merge(found, first, second, base)
    assert merged.conflicts == ()
    assert repo.git("show", f"{merged.tree}:a") == "1\n2\n3\n4\nfive"


def test_conflicts_are_named_and_their_markers_found(found, commit):
    base = commit({"文 a": LINES, "gone": LINES})
    ours = commit({"文 a": "ours\n", "both": "file"}, remove=["gone"])
    theirs = commit({"文 a": "theirs\n", "gone": "edited", "both/folder": "x"}, on=base)
    merged = merge(found, base, ours, theirs)
    assert sorted(merged.conflicts) == ["both", "gone", "文 a"]
    assert with_markers(found, ours, merged.tree) == ["文 a"]


def test_markers_that_were_already_there_or_underline_a_heading_do_not_count(found, commit):
    sample = "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n"
    old = commit({"kept": sample, "moved": sample, "grown": sample, ".gitattributes": "*.lock -diff\n"})
    files = {"kept": LINES + sample, "renamed": sample, "grown": sample * 2, "a.rst": "Heading\n>>>>>>>\n"}
    new = commit(files | {"uv.lock": "<<<<<<< ours\r\n"}, remove=["moved"])
    assert with_markers(found, old, new) == ["grown", "uv.lock"]
