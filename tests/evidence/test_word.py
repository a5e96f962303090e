import struct

import pytest

from launcher.evidence import verify
from launcher.evidence.readers.numerals import numeral
from tests.evidence.files import docx, found, links, paragraph, read, run


def level(depth, style, text, more=""):
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{text}"/>{more}</w:lvl>'
    )


def item(text, depth=0, listed=1):
    return paragraph(text, style=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{listed}"/></w:numPr>')


def row(*cells, style=""):
    return f"<w:tr>{style}{''.join(f'<w:tc>{paragraph(cell)}</w:tc>' for cell in cells)}</w:tr>"


NUMBERING = (
    '<w:abstractNum w:abstractNumId="0">'
    + level(0, "chineseCounting", "第%1条")
    + level(1, "decimal", "%1.%2", "<w:isLgl/>")
    + level(2, "lowerLetter", "(%3)")
    + '</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    + '<w:num w:numId="2"><w:abstractNumId w:val="0"/>'
    + '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="10"/></w:lvlOverride></w:num>'
)
STYLES = (
    '<w:style w:styleId="Clause"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    '<w:style w:styleId="Bold"><w:basedOn w:val="Clause"/></w:style>'
)


def test_tracked_changes_are_read_as_accepted():
    struck = "<w:del><w:r><w:delText>30</w:delText></w:r></w:del>"
    document = read(
        "a.docx",
        docx(
            paragraph("Pay in ", struck, f"<w:ins>{run('60')}</w:ins>", style="<w:rPr><w:del/></w:rPr>"),
            paragraph(" days", f"<w:moveFrom>{run(' net')}</w:moveFrom>", run(" or so", "<w:vanish/>"), "."),
        ),
    )
    assert document.text.strip() == "Pay in 60 days."


def test_text_struck_out_by_hand_does_not_read_as_if_it_stood():
    document = read("a.docx", docx(paragraph("He may ", run("never", "<w:strike/>"), " sublet.")))
    assert document.text.strip() == "He may ~~never~~ sublet."


def test_clause_numbers_are_those_that_word_shows():
    deleted = '<w:numPr><w:numId w:val="1"/></w:numPr><w:rPr><w:del/></w:rPr>'
    blocks = (
        *(
            item("Price"),
            item("Pay now:", 1),
            item("in cash;", 2),
            item("in full.", 2),
            paragraph(style=deleted),
        ),
        *(paragraph("Term", style='<w:pStyle w:val="Bold"/>'), item("One year.", 1)),
        *(item("Annex", listed=2), item("Index", listed=2)),
    )
    document = read("a.docx", docx(*blocks, numbering=NUMBERING, styles=STYLES))
    labels = [line.split()[0] for line in document.text.splitlines() if line]
    assert labels == ["第一条", "1.1", "(a)", "(b)", "第二条", "2.1", "第十条", "第十一条"]
    assert verify(document, "2.1 One year.").passage.place == "paragraph 6, numbered 2.1"
    assert not verify(document, "2.2 One year.").ok
    assert verify(document, "Pay now: (a) in cash;").ok and verify(document, "Pay now: in cash;").ok


@pytest.mark.parametrize(
    ("number", "style", "shown"),
    [
        (49, "lowerRoman", "xlix"),
        (28, "upperLetter", "BB"),
        (105, "chineseCountingThousand", "一百零五"),
        (110, "chineseCountingThousand", "一百一十"),
        (3, "decimalZero", "03"),
        (2, "decimalEnclosedCircleChinese", "②"),
    ],
)
def test_numerals(number, style, shown):
    assert numeral(number, style) == shown


def test_notes_comments_headers_and_text_boxes_are_read_at_places_of_their_own():
    box = f"<w:txbxContent>{paragraph('Draft for discussion')}</w:txbxContent>"
    copies = f"<mc:Choice>{box}</mc:Choice><mc:Fallback>{box}</mc:Fallback>"
    drawing = f"<w:r><mc:AlternateContent>{copies}</mc:AlternateContent></w:r>"
    document = read(
        "a.docx",
        docx(
            paragraph("Rent", '<w:r><w:footnoteReference w:id="7"/></w:r>', " is fixed.", drawing),
            footnotes=f'<w:footnote w:id="7">{paragraph("Net of tax.")}</w:footnote>'
            f'<w:footnote w:id="8">{paragraph("Its mark was deleted.")}</w:footnote>',
            comments=f'<w:comment w:author="Counsel">{paragraph("Check this figure.")}</w:comment>',
            header1=paragraph("Without prejudice"),
        ),
    )
    places = {
        "Rent is fixed.": "paragraph 1",
        "Net of tax.": "footnote 1",
        "Check this figure.": "comment 1 by Counsel",
        "Without prejudice": "page header",
        "Draft for discussion": "text box",
    }
    assert {quote: verify(document, quote).passage.place for quote in places} == places
    assert document.text.count("Draft") == 1 and "deleted" not in document.text
    assert not verify(document, "Net of tax. Without prejudice").ok


def test_cells_of_a_table_do_not_run_together():
    gone = row("Deposit", "900", style="<w:trPr><w:del/></w:trPr>")
    document = read(
        "a.docx", docx(f"<w:tbl>{row('Item', 'Price')}{gone}{row('Monthly rent', '1,200')}</w:tbl>")
    )
    passage = verify(document, "1,200").passage
    assert (passage.place, passage.sentence) == ("table 1, row 2, cell 2", "| Monthly rent | 1,200 |")
    assert verify(document, "Monthly rent | 1,200").ok
    assert not any(verify(document, quote).ok for quote in ("Price Monthly rent", "rent 1,200", "Deposit"))


@pytest.mark.parametrize("raised", ['<w:vertAlign w:val="superscript"/>', '<w:position w:val="8"/>'])
def test_a_superscript_is_not_another_digit(raised):
    document = read("a.docx", docx(paragraph("It is 10", run("2", raised), " wide.")))
    assert [verify(document, f"It is {figure} wide.").ok for figure in ("10²", "102", "10")] == [
        True,
        False,
        False,
    ]


def test_files_that_cannot_be_read_say_why():
    whole = docx(paragraph("Some text."))
    size = whole.rindex(b"PK\x01\x02") + 24  # where the directory declares the last part's unpacked size
    files = {
        "encrypted": b"\xd0\xcf\x11\xe0" + bytes(600),
        "damaged": whole[: len(whole) // 2],
        "unpacks to more than": whole[:size] + struct.pack("<I", 2_000_000_000) + whole[size + 4 :],
        "picture 1: a damaged picture": docx(paragraph("<w:r><w:drawing><w:blip/></w:drawing></w:r>")),
    }
    for reason, content in files.items():
        assert read("a.docx", content).unreadable.startswith(reason)


def test_a_character_style_raises_hides_and_strikes_as_direct_formatting_does():
    looks = {"Power": '<w:vertAlign w:val="superscript"/>', "Hidden": "<w:vanish/>", "Gone": "<w:strike/>"}
    styles = "".join(
        f'<w:style w:styleId="{id}"><w:rPr>{look}</w:rPr></w:style>' for id, look in looks.items()
    )
    power, hidden, gone = (f'<w:rStyle w:val="{name}"/>' for name in looks)
    text = paragraph("It is 10", run("2", power), run(" or less", hidden), " ", run("free of tax", gone))
    document = read("a.docx", docx(text, styles=styles))
    assert document.text.strip() == "It is 10² ~~free of tax~~"
    assert verify(document, "free of tax").reason == "struck_out"


def test_a_footnote_mark_is_quoted_as_shown_typed_or_left_out_but_never_joins_a_number():
    first, second = (f'<w:r><w:footnoteReference w:id="{key}"/></w:r>' for key in "78")
    document = read("a.docx", docx(paragraph("Late fees,", first, " if any, are 10", second, " a day.")))
    assert all(verify(document, f"Late fees,{mark} if any").ok for mark in ("¹", "1", ""))
    assert verify(document, "are 10 a day").ok and not verify(document, "are 102 a day").ok


def test_a_paragraph_style_hides_and_strikes_through_the_styles_that_it_is_based_on():
    styles = (
        '<w:style w:styleId="Hidden"><w:rPr><w:vanish/></w:rPr></w:style>'
        '<w:style w:styleId="Note"><w:basedOn w:val="Hidden"/></w:style>'
        '<w:style w:styleId="Old"><w:rPr><w:strike/></w:rPr></w:style>'
    )
    note = paragraph("Ask for more.", style='<w:pStyle w:val="Note"/>')
    old = paragraph(
        "No ", "pets ", run("Cats are allowed.", '<w:strike w:val="0"/>'), style='<w:pStyle w:val="Old"/>'
    )
    assert read("a.docx", docx(note, old, styles=styles)).text.strip() == "~~No pets ~~Cats are allowed."


def test_white_text_is_not_seen_and_blacked_out_text_leaves_its_mark():
    white, black = '<w:color w:val="FFFFFF"/>', '<w:highlight w:val="black"/>'
    text = paragraph(
        "Pay ", run("900", black), run(" or less", white), run(" now", white + '<w:shd w:fill="000080"/>')
    )
    assert read("a.docx", docx(text)).text.strip() == "Pay ███  now"


def test_capitals_that_formatting_makes_are_quoted_as_shown_or_as_typed():
    document = read("a.docx", docx(paragraph(run("The seller gives", "<w:caps/>"), " no warranty.")))
    true = ["THE SELLER GIVES no warranty.", "The seller gives no warranty."]
    assert found(document, *true, "THE SELLER GIVES NO WARRANTY.") == true


def field(content):
    return f'<w:r><w:fldChar w:fldCharType="begin"><w:ffData>{content}</w:ffData></w:fldChar></w:r>'


@pytest.mark.parametrize(
    ("empty", "ticked"),
    [
        (
            field("<w:checkBox><w:default/><w:checked w:val='0'/></w:checkBox>"),
            field("<w:checkBox><w:checked/></w:checkBox>"),
        ),
        (
            '<w:r><w:sym w:font="Wingdings" w:char="F0A8"/></w:r>',
            '<w:r><w:sym w:font="Wingdings 2" w:char="F052"/></w:r>',
        ),
        (run("o", '<w:rFonts w:ascii="Wingdings"/>'), run("þ", '<w:rFonts w:ascii="Wingdings"/>')),
        ("□", "√"),
    ],
    ids=["field", "symbol", "font", "typed"],
)
def test_only_the_ticked_option_is_in_force(empty, ticked):
    before = paragraph("Pets: ", empty, " dogs allowed ", ticked, " cats allowed")
    after = paragraph("Heating: oil included ", empty, " gas included ", ticked)
    document = read("a.docx", docx(before, after))
    quotes = ("Pets: dogs allowed", "dogs allowed", "cats allowed", "Heating: oil included", "gas included")
    assert found(document, *quotes) == ["cats allowed", "gas included"]
    assert verify(document, "dogs allowed").reason == "unticked"


def test_a_drop_down_list_shows_its_choice():
    entries = '<w:result w:val="1"/><w:listEntry w:val="weekly"/><w:listEntry w:val="monthly"/>'
    assert (
        read("a.docx", docx(paragraph("Pay ", field(f"<w:ddList>{entries}</w:ddList>")))).text
        == "Pay monthly\n\n"
    )


def test_smartart_is_read_a_chart_is_named_and_a_header_that_is_switched_off_is_left_out():
    files = {
        "word/_rels/document.xml.rels": links(
            diagramData="data.xml", chart="chart.xml", header="header1.xml"
        ),
        "word/data.xml": "<dataModel><pt><t><p><r><t>The board decides</t></r></p></t></pt></dataModel>",
    }
    section = '<w:sectPr><w:headerReference w:type="first" w:id="header"/></w:sectPr>'
    document = read(
        "a.docx", docx(paragraph("See below."), section, files=files, header1=paragraph("Approved"))
    )
    assert verify(document, "The board decides").passage.place == "SmartArt"
    assert document.problem.startswith("a chart") and "Approved" not in document.text


def test_white_text_in_a_table_shows_only_in_a_shaded_cell():
    white = paragraph(run("Total", '<w:color w:val="FFFFFF"/>'))
    cells = f'<w:tc>{white}</w:tc><w:tc><w:tcPr><w:shd w:fill="000080"/></w:tcPr>{white}</w:tc>'
    assert read("a.docx", docx(f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>")).text.strip() == "|  | Total |"


def test_a_hidden_clause_takes_no_number():
    numbered = '<w:numPr><w:numId w:val="1"/></w:numPr><w:rPr><w:vanish/></w:rPr>'
    hidden = paragraph(run("Option", "<w:vanish/>"), style=numbered)
    assert read("a.docx", docx(hidden, item("Price"), numbering=NUMBERING)).text.strip() == "第一条 Price"
