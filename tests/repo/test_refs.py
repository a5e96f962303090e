"""No ref leads to a worker's file that a clean filter has yet to encrypt."""

import pytest

from launcher.repo.commits import Entry, commit_tree, with_entries
from launcher.repo.git import Git
from launcher.repo.refs import delete_batch, mark_private, read_ref, set_ref

REF = "refs/launch/b1/units/a/1"


@pytest.fixture
def head(repo):
    repo.git("config", "filter.crypt.clean", "tr A-Z N-ZA-M")
    repo.commit({".gitattributes": "vault/* filter=crypt\n", "vault/old": "OLD\n"})
    return repo.git("rev-parse", "HEAD")


def work(found, parent, files):
    """A commit as a worker's is saved: with no filter. None deletes a file."""
    entries = dict.fromkeys(files)
    for path, text in files.items():
        if text is not None:
            blob = Git(found.root).text("hash-object", "-w", "--stdin", stdin=text.encode())
            entries[path] = Entry("100644", blob)
    return commit_tree(found, with_entries(found, parent, entries), parent, "Work")


@pytest.mark.parametrize("uncommitted", [{}, {"draft": "SECRET\n"}])
@pytest.mark.parametrize(
    "steps",
    [
        [{"vault/新 key": "SECRET\n", "vault/old": "SECRET\n"}],
        [{"vault/new": "SECRET\n"}, {"vault/new": None}],
        [{"vault/new": "SECRET\n", ".gitattributes": None}],
        [{"keys/new": "SECRET\n", "keys/.gitattributes": "new filter=crypt\n"}],
    ],
    ids=["written", "deleted again", "its filter taken away", "given its filter"],
)
def test_an_unfiltered_file_is_behind_no_ref_and_outlives_gc(repo, found, head, uncommitted, steps):
    commit = base = work(found, head, uncommitted) if uncommitted else head
    mark_private(found, "b1", head, base)
    for files in [*steps, {"public": "PUBLIC\n"}]:
        commit = work(found, commit, files)
    set_ref(found, REF, commit)
    repo.git("prune")

    assert "SECRET" not in repo.git("log", "--all", "-p")
    assert repo.git("show", f"{REF}:public", f"{REF}:vault/old") == "PUBLIC\nBYQ"
    assert read_ref(found, REF) == commit


def test_files_that_were_set_aside_are_hidden_too(repo, found, head):
    mark_private(found, "b1", head, head)
    aside = commit_tree(found, work(found, head, {"vault/new": "SECRET\n"}), None, "Set aside")
    set_ref(found, f"{REF}+stranded", aside)
    assert "SECRET" not in repo.git("log", "--all", "-p")
    assert read_ref(found, f"{REF}+stranded") == aside


def test_work_that_no_filter_covers_needs_no_stand_in(repo, found, head):
    mark_private(found, "b1", head, head)
    commit = work(found, head, {"public": "PUBLIC\n"})
    set_ref(found, REF, commit)
    assert repo.git("rev-parse", REF) == read_ref(found, REF) == commit
    delete_batch(found, "b1")
    assert not list(found.data_dir.glob("*/b1"))


def test_a_clean_checkout_with_only_safe_filters_is_not_marked(repo, found):
    repo.git("config", "filter.lfs.required", "false")
    head = repo.git("rev-parse", "HEAD")
    mark_private(found, "b1", head, head)
    assert not list(found.data_dir.glob("*/b1"))
