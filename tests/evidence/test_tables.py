import io
from datetime import date, datetime, timedelta

import openpyxl
import pytest

from launcher.evidence import verify
from tests.evidence.files import found, links, read, zipped


def workbook(*rows, formats=()):
    book = openpyxl.Workbook()
    book.active.title = "Sales"
    for row in rows:
        book.active.append(row)
    for cell, code in dict(formats).items():
        book.active[cell].number_format = code
    file = io.BytesIO()
    book.save(file)
    return read("book.xlsx", file.getvalue())


SHOWN = [
    (0.125, "0.0%", "12.5%"),
    (0.125, "0%", "13%"),
    (0.1 + 0.2, "General", "0.3"),
    (2.675, "0.00", "2.68"),
    (1234567.891, "#,##0.00", "1,234,567.89"),
    (-1200, '"$"#,##0', "-$1,200"),
    (-1200, "#,##0_);[Red](#,##0)", "(1,200)"),
    (-1200, "0;[Red]0", "-1200"),
    (0, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_)', "$-"),
    (1234567, '0.0,,"M"', "1.2M"),
    (5, "[$€-407] #,##0.00", "€ 5.00"),
    (950, "[>=1000]#,##0;0.0", "950.0"),
    (12345, "0.00E+00", "1.23E+04"),
    (5551234, "000-0000", "555-1234"),
    (42, "00000", "00042"),
    (2.5, "# ?/?", "2 1/2"),
    (1234567, '0\\.0,"万"', "123.5万"),
    (1, "\\1\\.0#", "1.01"),
    (100_012_800.5, "[DBNum2]General", "壹亿零壹万贰仟捌佰.伍"),
    (date(2024, 11, 5), '[DBNum1]yyyy"年"m"月"d"日"', "二〇二四年十一月五日"),
    (True, "General", "TRUE"),
    (date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
    (date(2024, 3, 5), "d mmmm yyyy", "5 March 2024"),
    (date(2024, 3, 5), 'yyyy"年"m"月"d"日"', "2024年3月5日"),
    (datetime(2024, 3, 5, 14, 7), "dd/mm/yy h:mm AM/PM", "05/03/24 2:07 PM"),
    (timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
]


def test_values_are_read_as_the_sheet_shows_them():
    formats = {f"A{number}": code for number, (_, code, _) in enumerate(SHOWN, 1)}
    document = workbook(*([value] for value, _, _ in SHOWN), formats=formats)
    assert [line.strip("| ") for line in document.text.splitlines()[2:]] == [shown for _, _, shown in SHOWN]


def test_a_value_has_its_cell_for_a_place_and_its_row_for_a_sentence():
    document = workbook(["Region", "Note", "Margin"], [], ["North|East", None, 0.125], formats={"C3": "0.0%"})
    passage = verify(document, "12.5%").passage
    assert (passage.place, passage.sentence) == ("sheet Sales, cell C3", "| North｜East |  | 12.5% |")
    assert verify(document, "Note").passage.place == "sheet Sales, cell B1"
    assert verify(document, "North|East").ok


def test_a_quote_crosses_cells_only_where_it_shows_the_boundary():
    document = workbook(["Rent", 12, 34], ["Fees", "不", "得转让"])
    assert all(verify(document, quote).ok for quote in ("Rent | 12 | 34", "Rent\t12\t34\nFees"))
    for splice in ("Rent 12 34", "Rent | 1234", "34 Fees", "34 | Fees", "不得转让"):
        assert not verify(document, splice).ok


def test_a_formula_that_was_never_computed_is_a_gap():
    assert workbook(["Total", "=1+1"]).problem.startswith("formulas with no saved result: 1")


@pytest.mark.parametrize(
    "content",
    [
        'Item,Price\n"Desk, oak",1200.50\n',
        '\ufeffItem,Price\r\n"Desk, oak",1200.50\r\n,\r\n',
        "Price list\nDesk, oak;1200.50\nLamp;7\n",
        "sep=;\nItem;Price\nDesk, oak;1200.50\n",
        "Item\tPrice\nDesk, oak\t1200.50\n".encode("utf-16"),
    ],
)
def test_csv_is_read_however_it_was_saved(content):
    document = read("prices.CSV", content)
    assert verify(document, "Desk, oak | 1200.50").passage.place == "cell A2"
    assert verify(document, "1200.50").passage.place == "cell B2"


def test_a_line_of_a_csv_file_can_be_quoted_as_it_is_written_but_two_cells_make_no_number():
    document = read("a.csv", 'Item,Count,Price\n"Desk, oak",1,200\n')
    assert verify(document, '"Desk, oak",1,200').ok
    assert verify(document, "200").ok
    assert not verify(document, "1,200").ok


def test_a_label_cannot_be_clipped_to_another():
    document = read(
        "a.csv", "项目,金额,Note\n流动负债合计,500,其中一部分已经到期，尚未归还。\nOther income,700\n"
    )
    true = ["流动负债合计 | 500", "已经到期，尚未归还", "Other income | 700"]
    assert found(document, *true, "负债合计 | 500", "负债合计", "income | 700") == true
    assert verify(document, "负债合计 | 500").reason == "cut_cell"


def xlsx(rows, *, before="", after="", book="", files=()):
    """Style 1 is struck out, and style 2 white."""
    fonts = '<fonts><font/><font><strike/></font><font><color rgb="FFFFFFFF"/></font></fonts>'
    ignored = '<fill><patternFill patternType="solid"><fgColor rgb="FF000000"/></patternFill></fill>'
    styles = f'{fonts}<fills>{ignored}</fills><cellXfs><xf/><xf fontId="1"/><xf fontId="2"/></cellXfs>'
    sheets = '<sheet name="Sales" id="worksheet"/>'
    parts = {
        "_rels/.rels": links(officeDocument="xl/workbook.xml"),
        "xl/workbook.xml": f"<workbook><sheets>{sheets}</sheets>{book}</workbook>",
        "xl/_rels/workbook.xml.rels": links(worksheet="sheet.xml", styles="/xl/styles.xml"),
        "xl/styles.xml": f"<styleSheet>{styles}</styleSheet>",
        "xl/sheet.xml": f"<worksheet>{before}<sheetData>{rows}</sheetData>{after}</worksheet>",
    }
    return read("a.xlsx", zipped(parts | dict(files)))


def text(content, style=0):
    return f'<c t="inlineStr" s="{style}"><is>{content if "<" in content else f"<t>{content}</t>"}</is></c>'


def test_a_cell_shows_its_strokes_powers_and_line_breaks():
    power = '<r><t>10</t></r><r><rPr><vertAlign val="superscript"/></rPr><t>6</t></r>'
    changed = "<r><t>900</t></r><r><rPr/><t>800</t></r>"
    cells = text("Old", 1) + text(power) + text(changed, 1) + text("white", 2) + text("due_x000D_\nnow")
    assert xlsx(f"<row>{cells}</row>").text.endswith("| ~~Old~~ | 10⁶ | ~~900~~800 |  | due\nnow |\n")


def test_hidden_rows_and_columns_are_left_out_and_named():
    rows = f'<row hidden="1">{text("Rebate")}</row><row>{text("Rent")}{text("cost")}{text("800")}</row>'
    document = xlsx(rows, before='<cols><col min="2" max="2" hidden="true"/></cols>')
    assert document.text.endswith("]\n\n| Rent |  | 800 |\n")
    assert verify(document, "800").passage.place == "sheet Sales, cell C2"
    assert document.gaps == ("sheet Sales: hidden rows or columns; unhide them",)


@pytest.mark.parametrize(("book", "is_computed"), [("", True), ('<calcPr fullCalcOnLoad="1"/>', False)])
def test_the_zero_that_stands_in_for_a_result_is_no_value(book, is_computed):
    document = xlsx(f"<row>{text('Total')}<c><f>SUM(B2:B9)</f><v>0</v></c></row>", book=book)
    assert verify(document, "Total | 0").ok == is_computed == (not document.gaps)


def test_comments_text_boxes_and_headers_are_read_at_places_of_their_own():
    files = {
        "xl/_rels/sheet.xml.rels": links(comments="notes.xml", drawing="drawing.xml"),
        "xl/notes.xml": '<comments><comment ref="B1"><text><t>Paid in May.</t></text></comment></comments>',
        "xl/drawing.xml": "<wsDr><sp><txBody><p><r><t>Net of tax.</t></r></p></txBody></sp></wsDr>",
    }
    header = '<headerFooter><oddHeader><![CDATA[&C&"Arial"&12R&&D figures&R&P]]></oddHeader></headerFooter>'
    document = xlsx(f"<row>{text('Rent')}</row>", after=header, files=files)
    places = {
        "Paid in May.": "comment on cell B1",
        "Net of tax.": "text box",
        "R&D figures": "page header",
    }
    for quote, place in places.items():
        assert verify(document, quote).passage.place == f"sheet Sales, {place}"
