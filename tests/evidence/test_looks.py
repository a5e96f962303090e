"""Text that cannot be told from its background, in every format.

LibreOffice saved `samples/looks.*`: four from one text, two from one workbook, and a presentation.
Each piece of text in them that a person does not see starts with UNSEEN.
"""

import random
from pathlib import Path

import pytest

from launcher.evidence import read_document, verify
from tests.evidence.files import docx, found, links, paragraph, read, run, zipped

SAMPLES = Path(__file__).parent / "samples"
WHITE = '<w:color w:val="FFFFFF"/>'


@pytest.mark.parametrize("suffix", ["doc", "docx", "odt", "rtf"])
def test_a_text_shows_only_where_it_stands_out_and_no_style_hides_it(suffix):
    document = read_document(SAMPLES / f"looks.{suffix}")
    true = [
        *("The rent is 800 a month.", "The deposit is ███ in cash.", "Net of tax.", "Without prejudice"),
        *(
            "White on red",
            "White on a banner",
            "White on navy",
            "White in a navy box",
            "Black in a white box",
        ),
        *("gas included", "NO WARRANTY", "no warranty"),
    ]
    false = [
        "The deposit is in cash.",
        "900",
        "with hidden text",
        "dogs allowed",
        "oil included",
        "102 litres",
    ]
    assert found(document, *true, *false) == true
    assert "UNSEEN" not in document.text and "weekly" not in document.text and "monthly" in document.text
    assert not document.gaps
    # LibreOffice does not write into an RTF file which boxes are ticked.
    assert verify(document, "cats allowed").ok == (suffix != "rtf")


def test_a_slide_shows_what_stands_out_from_its_shapes_and_background_and_is_not_covered():
    document = read_document(SAMPLES / "looks.pptx")
    true = ["Annual results", "White on a band", "White by style", "White header", "White on navy"]
    assert found(document, *true) == true
    assert "UNSEEN" not in document.text and not document.gaps


def test_a_conditional_format_is_worked_out_where_it_is_a_plain_comparison():
    document = read_document(SAMPLES / "looks.xlsx")
    true = ["Paint the door | Open", "White on navy", "Cap | 250"]
    assert found(document, *true, "Repair the roof", "-250", "Renew the lease") == true
    assert verify(document, "Repair the roof").reason == "struck_out"
    assert "UNSEEN" not in document.text and "a condition may hide or strike" in document.problem


def test_an_old_workbook_verifies_no_cell_that_a_condition_may_strike():
    document = read_document(SAMPLES / "looks.xls")
    assert found(document, "White on navy", "Repair the roof", "-250", "Renew the lease") == ["White on navy"]
    assert "UNSEEN" not in document.text and "a condition may hide or strike" in document.problem


def test_white_text_that_may_lie_on_a_floating_shape_is_named_and_cannot_be_stepped_over():
    behind = '<w:r><w:drawing><w:anchor behindDoc="1"/></w:drawing></w:r>'
    document = read("a.docx", docx(paragraph(behind, "He may ", run("never", WHITE), " sublet the flat.")))
    assert found(document, "He may never", "He may sublet", "the flat") == ["the flat"]
    assert "may hide" in document.problem


def test_white_text_shows_in_the_header_that_a_tables_style_fills_and_not_below_it():
    fill = '<w:tblStylePr w:type="firstRow"><w:tcPr><w:shd w:fill="000080"/></w:tcPr></w:tblStylePr>'
    themed = '<w:color w:val="000000" w:themeColor="background1"/>'
    rows = "".join(
        f"<w:tr><w:tc>{paragraph(run(text, themed))}</w:tc></w:tr>" for text in ("Price", "UNSEEN")
    )
    table = f'<w:tbl><w:tblPr><w:tblStyle w:val="Grid"/></w:tblPr>{rows}</w:tbl>'
    document = read("a.docx", docx(table, styles=f'<w:style w:styleId="Grid">{fill}</w:style>'))
    assert document.text.split() == ["|", "Price", "|", "|", "|"]


def test_a_slide_takes_its_strokes_from_its_layout():
    def placeholder(content):
        return f'<sp><nvSpPr><nvPr><ph idx="1"/></nvPr></nvSpPr><txBody>{content}</txBody></sp>'

    struck = '<lstStyle><lvl1pPr><defRPr strike="sngStrike"/></lvl1pPr></lstStyle>'
    files = {
        "_rels/.rels": links(officeDocument="main.xml"),
        "main.xml": '<presentation><sldIdLst><sldId id="slide"/></sldIdLst></presentation>',
        "_rels/main.xml.rels": links(slide="a.xml"),
        "a.xml": f"<sld>{placeholder('<p><r><t>Old forecast</t></r></p>')}</sld>",
        "_rels/a.xml.rels": links(slideLayout="layout.xml"),
        "layout.xml": f"<sldLayout>{placeholder(struck)}</sldLayout>",
    }
    assert verify(read("a.pptx", zipped(files)), "Old forecast").reason == "struck_out"


def test_an_rtf_form_shows_its_ticks_as_word_saves_them():
    def box(result):
        return rf"{{\field{{\*\fldinst FORMCHECKBOX {{\*\formfield{{\fftype1\ffres{result}\ffdefres0}}}}}}}}"

    document = read("a.rtf", rf"{{\rtf1\ansi {box(25)} dogs allowed {box(1)} cats allowed\par}}")
    assert found(document, "dogs allowed", "cats allowed") == ["cats allowed"]


@pytest.mark.parametrize("seed", range(5))
def test_rtf_formatting_lasts_until_it_is_changed_or_its_group_ends(seed):
    chance = random.Random(seed)
    switches = {r"\v ": ("v", 1), r"\v0 ": ("v", 0), r"\cf1 ": ("cf", 1), r"\cf0 ": ("cf", 0)}
    groups, source, shown = [{}], "", []
    for number in range(200):
        step = chance.choice([*switches, r"\plain ", "{", "}", "word", "word"])
        if step == "word":
            step = f"w{number} "
            shown += [] if any(groups[-1].values()) else [step.strip()]
        elif step == "{":
            groups.append(dict(groups[-1]))
        elif step == "}":
            step = "}" if len(groups) > 1 else ""
            del groups[len(groups) - len(step) :]
        else:
            groups[-1] = groups[-1] | dict([switches[step]]) if step in switches else {}
        source += step
    opening = r"{\rtf1\ansi{\colortbl;\red255\green255\blue255;}"
    assert read("a.rtf", opening + source + r"\par" + "}" * len(groups)).text.split() == shown


@pytest.mark.parametrize(
    ("style", "shown"),
    [
        ("color: #fefefe", "Pay now"),
        ("color: rgba(0, 0, 0, 0)", "Pay now"),
        ("color: red; background: #f00", "Pay now"),
        ("font-size: 1px", "Pay now"),
        ("background: black", "Pay ██ now"),
        ("color: white; background: url(a.png)", "Pay 10 now"),
    ],
)
def test_a_web_page_compares_colours_however_they_are_spelt(style, shown):
    assert read("a.html", f'<p>Pay <span style="{style}">10</span> now').text.strip() == shown
