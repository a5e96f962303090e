import os

import pytest

from launcher.evidence import EvidenceError, Materials, search, text_document
from tests.evidence.files import docx, lines, paragraph, pdf, read

LEASE = "The rent is due monthly.\n押金应当退\n还。押金不计利息。"


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "materials"
    for name, text in {
        "lease.txt": LEASE,
        "mail/Note.md": "The Rent rose in May.",
        ".git/config": "x",
    }.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_files_are_named_by_relative_path_and_read_once_on_first_use(folder):
    materials = Materials(folder)
    assert materials.names == ("lease.txt", "mail/Note.md")
    (folder / "lease.txt").write_text("Written after the listing.")
    assert materials.verify("lease.txt", "Written after the listing.").ok
    (folder / "lease.txt").unlink()
    assert materials.without(["mail/Note.md"]).verify("lease.txt", "Written after the listing.").ok


def test_a_name_may_be_spelt_as_another_system_does(folder):
    assert Materials(folder).verify(".\\mail\\note.md", "rose in May").passage.source == "mail/Note.md"


@pytest.mark.parametrize(("source", "reason"), [("lease.txt", "wrong_source"), ("note.txt", "no_source")])
def test_the_right_text_under_the_wrong_name_is_refused_and_located(folder, source, reason):
    verdict = Materials(folder).verify(source, "The Rent rose in May.")
    assert (verdict.reason, verdict.passage, verdict.nearest.source) == (reason, None, "mail/Note.md")


def test_a_view_knows_nothing_of_the_files_that_it_leaves_out(folder):
    view = Materials(folder).without(["mail/Note.md"])
    assert view.verify("mail/Note.md", "rose in May").reason == "no_source"
    assert view.verify("lease.txt", "rose in May").nearest is None
    assert view.search("May").total == 0


def test_nothing_outside_the_folder_is_read(folder, tmp_path):
    (tmp_path / "secret.txt").write_text("The code is 4711.")
    (folder / "link.txt").symlink_to(tmp_path / "secret.txt")
    (folder / "up").symlink_to(tmp_path)
    (folder / "alias.txt").symlink_to("lease.txt")
    (folder / "post").symlink_to("mail")
    materials = Materials(folder)
    for source in ("link.txt", "up/secret.txt", "../secret.txt", str(tmp_path / "secret.txt")):
        verdict = materials.verify(source, "The code is 4711.")
        assert not verdict.ok and verdict.nearest is None
    assert set(materials.problems()) == {"link.txt", "up"}
    assert materials.verify("alias.txt", "due monthly").ok


def test_pipes_loops_and_huge_files_are_named_without_being_read(folder):
    os.mkfifo(folder / "pipe.txt")
    (folder / "loop.txt").symlink_to("loop.txt")
    with (folder / "huge.txt").open("wb") as file:
        file.truncate(300_000_000)
    problems = Materials(folder).problems()
    assert set(problems) == {"pipe.txt", "loop.txt", "huge.txt"}
    with pytest.raises(EvidenceError, match="cannot be searched: larger than 250 MB"):
        Materials(folder).search("rent", source="huge.txt")


def test_a_folder_of_too_many_files_is_refused(folder):
    for number in range(50_000):
        os.link(folder / ("lease.txt", "mail/Note.md")[number % 2], f"{folder}/{number}")
    with pytest.raises(EvidenceError, match="more than 50,000 files"):
        Materials(folder)


def test_search_pages_through_hits_in_any_case_and_across_line_wraps(folder):
    materials = Materials(folder)
    hits = materials.search("RENT", offset=1, limit=1)
    assert (hits.total, [(hit.source, hit.original) for hit in hits.passages]) == (
        2,
        [("mail/Note.md", "Rent")],
    )
    assert [hit.place for hit in materials.search("押金").passages] == ["line 2", "line 3"]
    assert materials.search("退还", source="lease.txt").passages[0].sentence == "押金应当退\n还。"
    with pytest.raises(EvidenceError, match="query is empty"):
        materials.search(" ")


@pytest.mark.parametrize(
    ("query", "total"), [("therapist", 0), ("third party", 1), ("ÉTÉ", 1), ("договор", 1)]
)
def test_search_keeps_words_apart(query, total):
    assert search([text_document("a", "the rapist, a third-party été, Договор")], query).total == total


def test_exports_of_one_text_fold_alike():
    exports = (
        read("a.md", '# Memo\n\nThe **"deposit"** is refundable.'),
        read("a.docx", docx(paragraph("Memo"), paragraph("The “deposit” is refundable."))),
        read("a.pdf", pdf(lines("Memo", "The “deposit” is re-", "fundable."))),
    )
    assert {document.folded for document in exports} == {"MemoThe''deposit''isrefundable."}
