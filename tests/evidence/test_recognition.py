"""Scans and pictures. CI runs these twice: with the ocr extra, and without."""

import io
from email.message import EmailMessage
from pathlib import Path

import pytest
from PIL import Image, ImageChops, ImageDraw, ImageFont

from launcher.evidence import Materials, verify
from tests.evidence.files import (
    docx,
    found,
    lines,
    links,
    paragraph,
    pdf,
    printed,
    read,
    saved,
    with_ocr,
    without_ocr,
)
from tests.support import launch

TRUE, MISREAD = "The price is 9,500 dollars.", "The price is 500 dollars."
PAGE = printed(TRUE, "It is due on the first of May.")


def scan(layer_first=False):
    """A picture of the page, with a scanner's misreading over it in no colour, or beneath it."""
    layer = lines(MISREAD, y=150)
    picture = f"q 612 0 0 204 0 0 cm BI /W 900 /H 300 /CS /G /BPC 8 /F /AHx ID {PAGE.tobytes().hex()}> EI Q "
    return pdf(layer + picture if layer_first else f"{picture}3 Tr {layer}")


def pasted():
    files = {"word/_rels/document.xml.rels": links(image="a.png"), "word/a.png": saved(PAGE)}
    return docx(
        paragraph("See the picture.", '<w:r><w:drawing><w:blip w:embed="image"/></w:drawing></w:r>'),
        files=files,
    )


def mailed():
    mail = EmailMessage()
    mail["Subject"] = "Price"
    mail.set_content('See <img src="cid:a"><img src="cid:b">', subtype="html")
    mail.add_related(saved(PAGE), "image", "png", cid="<a>")
    mail.add_related(saved(PAGE.resize((90, 30))), "image", "png", cid="<b>")
    return mail.as_bytes()


PICTURED = pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.png", saved(PAGE), "page 1"),
        ("a.docx", pasted(), "picture 1, page 1"),
        ("a.eml", mailed(), "attachment image/png, page 1"),
    ],
    ids=["image", "Word", "mail"],
)


@without_ocr
@PICTURED
def test_a_picture_of_text_is_named_as_unread(name, content, place):
    problem = read(name, content).problem
    assert problem.startswith(place.removesuffix("page 1").rstrip(", ")) and problem.count("`ocr` extra") == 1


@without_ocr
@pytest.mark.parametrize("layer_first", [False, True])
def test_a_scanners_text_is_found_and_says_what_it_is(layer_first):
    verdict = verify(read("a.pdf", scan(layer_first)), MISREAD)
    assert verdict.passage.recognised and "OCR" in verdict.message


@with_ocr
@PICTURED
def test_a_picture_of_text_is_read_and_says_so(name, content, place):
    passage = verify(read(name, content), TRUE).passage
    assert (passage.place, passage.recognised) == (place, True)


@with_ocr
@pytest.mark.parametrize("layer_first", [False, True])
def test_a_scan_is_read_afresh(layer_first):
    assert found(read("a.pdf", scan(layer_first)), TRUE, MISREAD) == [TRUE]


@with_ocr
@pytest.mark.parametrize("turn", [2, 90, 180])
def test_a_page_that_was_scanned_askew_is_read_and_marked_where_it_stands(turn):
    turned = PAGE.rotate(turn, expand=True, fillcolor="white", resample=Image.Resampling.BICUBIC)
    Path("a.tiff").write_bytes(saved(printed("Cover sheet"), "TIFF", save_all=True, append_images=[turned]))
    materials = Materials(Path())
    passage = materials.verify("a.tiff", f"{TRUE} It is due on the first of May.").passage
    plain, marked = (Image.open(io.BytesIO(materials.picture("a.tiff", 2, mark))) for mark in (None, passage))
    assert passage.page == 2
    assert ImageChops.difference(plain, marked).getbbox() == pytest.approx(
        ImageChops.invert(plain).getbbox(), abs=25
    )


@with_ocr
def test_a_stroke_in_a_picture_strikes_out_its_words_and_an_underline_does_not():
    picture, width = PAGE.copy(), ImageFont.load_default(32).getlength
    pen = ImageDraw.Draw(picture)
    pen.line((40 + width("The price is "), 61, 40 + width("The price is 9,500"), 62), width=2)
    pen.line((40, 122, 40 + width("It is due on the first"), 122), width=2)
    document = read("a.png", saved(picture))
    assert found(document, TRUE, "9,500", "It is due on the first") == ["It is due on the first"]


@with_ocr
def test_the_command_shows_its_progress_and_recognises_the_same_content_only_once():
    Path("sources").mkdir()
    errors = []
    for name in ("a.png", "b.png"):
        Path("sources", name).write_bytes(saved(PAGE))
        result = launch(
            "verify", "-", "--materials", "sources", stdin=f'{{"source": "{name}", "quote": "{TRUE}"}}'
        )
        assert "recognised from a picture" in result.stdout
        errors.append(result.stderr)
    assert ["Recognising text in" in error for error in errors] == [True, False]
