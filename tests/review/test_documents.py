"""Word, PDF and paper."""

import json
import os
import shutil
import subprocess
import zipfile
from base64 import b64decode
from contextlib import closing
from pathlib import Path
from xml.etree import ElementTree

import docx
import pypdfium2
import pytest
from selectolax.lexbor import LexborHTMLParser

from launcher.evidence import read_document
from launcher.rehearsal.script import steps
from launcher.review.stages.checker import Checker
from launcher.review.stages.signer import Signer
from tests.evidence.files import lines, pdf
from tests.review.support import (
    CLAIMS,
    FILES,
    NOTE,
    RENT,
    TERM,
    Table,
    asked,
    cast,
    challenge,
    claim,
    hand_over,
    rating,
    review,
    use,
    write,
)

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
DEED = {"sources/deed.pdf": pdf(lines("A cover page."), lines("Clause 3.", "The rent is 4,200 a month."))}
IN_DEED = {"source": "deed.pdf", "quote": "The rent is 4,200 a month."}


def commented(path):
    """The words that each comment stands on, by the comment's text."""
    body = ElementTree.fromstring(zipfile.ZipFile(path).read("word/document.xml"))
    words, begun = {}, set()
    for element in body.iter():
        if element.tag in (f"{W}commentRangeStart", f"{W}commentRangeEnd"):
            begun ^= {int(element.get(f"{W}id"))}
        for id in begun if element.tag == f"{W}t" else ():
            words[id] = words.get(id, "") + (element.text or "")
    return {comment.text: words[comment.comment_id] for comment in docx.Document(path).comments}


@pytest.fixture
def word():
    document = docx.Document()
    paragraph = document.add_paragraph(f"{TERM} The monthly ", style="List Number")
    paragraph.add_run("rent comes").bold = True
    paragraph.add_run(" to 4,800 dollars. So we say.")
    document.add_table(1, 2).cell(0, 1).text = f"Again: {TERM}"
    document.save("memo.docx")
    table = Table(work="memo.docx")
    claims = [claim(status="contradicted"), CLAIMS[1], claim("again", TERM, "outdated")]
    table.seat(Checker).hand_over(claims=claims)
    ratings = [rating("rent", "decisive", "It is <4,200> & no more.\x07")]
    table.seat(Signer).hand_over(findings=[challenge()], ratings=ratings, summary="Two faults.")
    table.publish()
    return table


def test_each_finding_is_a_word_comment_on_its_own_passage_and_no_word_changes(word):
    _, rent, again, omission = commented("out/memo-comments.docx").items()
    assert (rent[1], again[1]) == (RENT.rstrip("."), TERM.rstrip("."))
    assert rent[0].startswith("F1 · Decisive · Contradicted")
    assert "Proposed wording: It is <4,200> & no more." in rent[0]
    assert "The first year is free." in omission[0]
    copy = docx.Document("out/memo-comments.docx")
    assert b"commentRangeStart" in copy.tables[0]._tbl.xml.encode()
    assert "".join(run.text for run in copy.paragraphs[0].runs if run.bold) == "rent comes"
    assert read_document(Path("out/memo-comments.docx")).text.startswith(word.case.work.text.rstrip())


def test_a_copy_in_which_someone_has_worked_is_never_written_over(word):
    word.publish()
    write({"out/memo-comments.docx": b"My replies."})
    word.publish()
    assert sorted(path.name for path in Path("out").glob("*.docx")) == [
        "memo-comments-2.docx",
        "memo-comments.docx",
    ]
    assert Path("out/memo-comments.docx").read_bytes() == b"My replies."


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_opens_the_copy_and_finds_its_comments(word):
    subprocess.run(["soffice", "--headless", "--convert-to", "fodt", "out/memo-comments.docx"], check=True)
    assert Path("memo-comments.fodt").read_text().count("<office:annotation ") == 4


def test_evidence_from_a_pdf_has_a_picture_of_its_passage():
    table = Table(DEED)
    table.seat(Checker).hand_over(claims=[claim(status="contradicted", evidence=[IN_DEED])])
    table.publish()
    [picture] = LexborHTMLParser(Path("out/report.html").read_text()).css("img")
    assert picture.attributes["alt"] == "deed.pdf · page 2"
    assert b64decode(picture.attributes["src"].partition(",")[2]).startswith(b"\x89PNG")


@pytest.mark.parametrize("engine", ["client", "api"])
def test_a_role_can_look_at_a_page_and_no_copy_of_what_it_saw_is_left_behind(api, home, monkeypatch, engine):
    write(FILES | DEED | {"sources/letter.txt": "CANARY is the word.\n" * 3000})
    monkeypatch.setenv("TMPDIR", str(home))
    reading = use("read", sources=["lease.txt", "deed.pdf", "letter.txt"])
    long, wrong = use("read", sources=["letter.txt"]), use("read", sources=["CANARY.txt"])
    viewing = use("view_page", source="deed.pdf", page=2)
    api.script = cast(baseline=steps(reading, long, wrong, viewing, hand_over(notes=[NOTE], last=True)))
    review("--max-usd", 0.3, engine=engine, code=3)
    assert '"media_type": "image/png"' in json.dumps(asked(api, "baseline")[-1].body["messages"])
    left = {
        path: path.read_bytes()
        for path in home.rglob("*")
        if path.is_file() and "baselines" not in path.parts
    }
    assert [
        path for path, data in left.items() if b"CANARY" in data or b"\x89PNG" in data or b"iVBOR" in data
    ] == []


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_print_nothing_stands_twice_and_three_findings_share_a_page():
    sentences = [
        f"Payment {n} of the rent was made in full and on the day that the lease names." for n in range(6)
    ]
    pages = [
        lines(*[f"Clause {n}.{row} is of no importance here." for row in range(9)], f"Rent {n} is late.")
        for n in range(6)
    ]
    table = Table({"memo.md": " ".join(sentences), "sources/deed.pdf": pdf(*pages)})
    reasons = [
        f"Reason {n}: the deed records that it came late, and the work does not say so. " * 2
        for n in range(6)
    ]
    table.seat(Checker).hand_over(
        claims=[
            claim(
                f"c{n}",
                sentence,
                "contradicted",
                [IN_DEED | {"quote": f"Rent {n} is late."}],
                reason=reasons[n],
            )
            for n, sentence in enumerate(sentences)
        ]
    )
    table.seat(Signer).hand_over(
        ratings=[rating(f"c{n}", wording=f"Wording {n}.") for n in range(6)], summary="Late."
    )
    table.publish()
    flags = ["--headless", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
    flags += [
        "--user-data-dir=profile",
        "--print-to-pdf=report.pdf",
        *(["--no-sandbox"] if os.geteuid() == 0 else []),
    ]
    subprocess.run(["chromium", *flags, "out/report.html"], check=True, capture_output=True)
    with closing(pypdfium2.PdfDocument("report.pdf")) as printed:
        texts = [" ".join(page.get_textpage().get_text_range().split()) for page in printed]
    assert len(texts) <= 2
    assert all(f"Wording {n}." in texts[0] and " ".join(texts).count(f"Payment {n} ") == 1 for n in range(6))
