import io
from datetime import date, datetime, timedelta

import openpyxl
import pytest

from launcher.evidence import verify
from tests.evidence.files import read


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
