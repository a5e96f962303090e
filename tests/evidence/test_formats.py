"""Old Office formats, their relatives, slides and archives.

LibreOffice saved each `samples/terms.*` from one text, and `samples/prices.xls` from a workbook.
"""

import struct
from pathlib import Path

import pytest

from launcher.evidence import read_document, verify
from launcher.evidence.readers import parse
from launcher.evidence.readers.draft import Draft
from tests.evidence.files import docx, found, lines, links, paragraph, pdf, read, zipped

SAMPLES = Path(__file__).parent / "samples"


def places(document, *quotes):
    return [verify(document, quote).passage.place for quote in quotes]


@pytest.mark.parametrize("suffix", ["doc", "odt", "rtf"])
def test_a_text_document_reads_as_it_shows(suffix):
    document = read_document(SAMPLES / f"terms.{suffix}")
    true = ["Pay in 60 days, 10⁶ cycles", "押金应当退还", "2. Second item", "In a BOX", "Check this COMMENT"]
    false = ["3060 days", "HIDDEN", "DELETED", "106 cycles", "Struck by style.", "charstyle", "Price Rent"]
    assert found(document, *true, *false) == true
    where = places(document, "60 days", "1,200", "Net of tax.", "Without prejudice")
    assert where == ["paragraph 1", "table 1, row 2, cell 2", "footnote 1", "page header"]
    assert verify(document, "1,200").passage.row.header == ("Item", "Price")


def test_an_old_workbook_reads_as_it_shows():
    document = read_document(SAMPLES / "prices.xls")
    true = ["Margin | 12.5%", "Limit | 10⁶ cycles"]
    assert found(document, *true, "Old discount", "Secret rebate", "4711") == true
    assert places(document, "12.5%", "Agreed in May.") == [
        "sheet Prices, cell B4",
        "sheet Prices, comment on cell B4",
    ]
    assert all(gap in document.problem for gap in ("hidden rows", "sheet Drafts: hidden", "text boxes"))


def test_an_outlook_message_is_read_with_its_attachment():
    document = read_document(SAMPLES / "offer.msg")
    where = places(document, "tenant@example.com", "The rent is 800 a month. 押金另计", "Pets are allowed.")
    assert where == ["header To", "body, paragraph 1", "attachment terms.txt, line 1"]
    assert not verify(document, "The rent is 900").ok


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.doc", r"{\rtf1\ansi The rent is due.\par}"),
        ("a.doc", docx(paragraph("The rent is due."))),
        ("a.xls", "<html><table><tr><td>The rent is due.</table>"),
        ("a.xls", "Note\tSum\nThe rent is due.\t800"),
    ],
    ids=["rtf", "docx", "html", "tabs"],
)
def test_an_export_under_an_old_name_is_read_as_what_it_is(name, content):
    assert verify(read(name, content), "The rent is due.").ok


def shape(text, look="", names=""):
    return f"<sp><nvSpPr>{names}</nvSpPr><txBody><p><r><rPr {look}/><t>{text}</t></r></p></txBody></sp>"


def test_slides_are_read_in_the_order_shown_with_their_tables_and_notes():
    cells = "".join(f"<tc><txBody><p><r><t>{text}</t></r></p></txBody></tc>" for text in ("Rent", "800"))
    shapes = shape("Old forecast", 'strike="sngStrike"') + shape("Not for show", names='<cNvPr hidden="1"/>')
    order = "".join(f'<sldId id="9" r:id="{id}"/>' for id in "cba")
    files = {
        "_rels/.rels": links(officeDocument="main.xml"),
        "main.xml": f'<presentation xmlns:r="r"><sldIdLst>{order}</sldIdLst></presentation>',
        "_rels/main.xml.rels": links(a="a.xml", b="b.xml", c="c.xml"),
        "a.xml": f"<sld>{shapes}<graphicFrame><tbl><tr>{cells}</tr></tbl></graphicFrame></sld>",
        "_rels/a.xml.rels": links(notesSlide="notes.xml"),
        "notes.xml": "<notes>" + shape("Speak slowly.", names='<ph type="body"/>') + "</notes>",
        "b.xml": f'<sld show="0">{shape("Skipped slide")}</sld>',
        "c.xml": f"<sld>{shape('Annual results')}</sld>",
    }
    document = read("a.pptx", zipped(files))
    assert places(document, "Annual results", "Rent | 800", "Speak slowly.") == [
        "slide 1",
        "slide 3",
        "slide 3, notes",
    ]
    assert not found(document, "Old forecast", "Not for show", "Skipped slide")
    assert document.gaps == ("slide 2: hidden; unhide it",)


def test_each_file_of_an_archive_is_a_place_or_a_gap():
    inner = zipped({"lease.pdf": pdf(lines("Cover"), lines("The rent is due."))})
    files = {"old/set.zip": inner, "NAMEMARK.txt": "Pay on time.", "a.rar": "x", "__MACOSX/._a": b"\0"}
    document = read("a.zip", zipped(files).replace(b"NAMEMARK", "租赁合同".encode("gbk")))
    assert places(document, "The rent is due.", "Pay on time.") == [
        "old/set.zip, lease.pdf, page 2",
        "租赁合同.txt, line 1",
    ]
    assert [gap.partition(":")[0] for gap in document.gaps] == ["a.rar"]


def declaring(archive, field, value):
    """With one field of the last member's entry in the directory changed."""
    at = archive.rindex(b"PK\x01\x02") + {"flags": 8, "size": 24}[field]
    return archive[:at] + value + archive[at + len(value) :]


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)}) if depth else zipped({"a.txt": "Deep down."})


LARGE = declaring(zipped({"a.txt": "x"}), "size", struct.pack("<I", 200_000_000))


@pytest.mark.parametrize(
    ("archive", "reason"),
    [
        (lambda: zipped({f"{number}.zip": LARGE for number in range(3)}), "unpacks to more than 500 MB"),
        (
            lambda: zipped(
                {f"{n}.zip": zipped(dict.fromkeys(map("._{}".format, range(26_000)), "")) for n in "ab"}
            ),
            "more than 50,000 files",
        ),
        (lambda: nested(11), "more than 10 deep"),
        (lambda: declaring(zipped({"a.txt": "x"}), "flags", b"\1"), "a.txt: encrypted"),
        (
            lambda: declaring(zipped({"a.txt": "x" * 10**6}), "size", struct.pack("<I", 5)),
            "cannot be unpacked",
        ),
    ],
    ids=["size", "files", "depth", "password", "false size"],
)
def test_the_limits_count_all_that_an_archive_holds(archive, reason):
    assert reason in read("a.zip", archive()).unreadable


def test_an_archive_past_the_limits_is_refused_before_any_of_its_files_is_read(monkeypatch):
    monkeypatch.setattr("launcher.evidence.readers.archive.parse", None)
    archive = zipped({"first.txt": "Pay on time.", **{f"{number}.zip": LARGE for number in range(3)}})
    assert "more than 500 MB" in parse(Draft("a.zip"), archive, ".zip").unreadable
