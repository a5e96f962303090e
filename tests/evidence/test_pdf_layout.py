"""A PDF is read by where its words stand and by whether they show, in whatever order it stores them."""

import random

import pytest

from launcher.evidence import Row, search, verify
from tests.evidence.files import found, lines, pdf, read

COURIER = "/Subtype /Type1 /BaseFont /Courier /Encoding /WinAnsiEncoding"  # each letter is 0.6 em wide
WORDS = ["rent", "roof", "deposit", "covered", "not covered", "Boiler", "Drains", "Net income", "Other costs"]


def page(stream, **options):
    return read("a.pdf", pdf(stream, **options))


def stored(pieces, order, rng):
    """Pieces of text, each (x, y, text), as one program or another would store them."""
    keys = {
        "rows": lambda p: (-p[1], p[0]),
        "columns": lambda p: (p[0], -p[1]),
        "none": lambda p: rng.random(),
    }
    return "".join(lines(text, x=x, y=y, size=10) for x, y, text in sorted(pieces, key=keys[order]))


def grid(xs, ys):
    level = "".join(f"{xs[0]} {y} m {xs[-1]} {y} l " for y in ys)
    return level + "".join(f"{x} {ys[0]} m {x} {ys[-1]} l " for x in xs) + "S "


def random_table(rng):
    kinds = [rng.choice(["words", "figures"]) for _ in range(rng.randrange(1, 5))]

    def cell(kind):
        return rng.choice(WORDS) if kind == "words" else f"{rng.randrange(1, 10**6):,}"

    return [[f"Item {name}", *map(cell, kinds)] for name in "ABCDEFGH"[: rng.randrange(2, 9)]]


@pytest.mark.parametrize("order", ["rows", "columns", "none"])
def test_every_row_is_found_and_none_with_a_neighbours_cell(order):
    rng = random.Random(order)
    for _ in range(40):
        table, pitch = random_table(rng), rng.choice([13, 16, 24])
        pieces = [
            (60 + 100 * x, 700 - pitch * y, cell) for y, row in enumerate(table) for x, cell in enumerate(row)
        ]
        xs, ys = (
            [55 + 100 * x for x in range(len(table[0]) + 1)],
            [710 - pitch * y for y in range(len(table) + 1)],
        )
        document = page(
            stored(pieces, order, rng) + rng.choice(["", grid(xs, ys), grid(xs, ys[:: len(table)])])
        )
        for joint in (" ", " | "):
            for row, below in zip(table, table[1:] + table[:1], strict=True):
                passage = verify(document, joint.join(row)).passage
                assert passage and passage.row.cells == tuple(row), document.text
                at = rng.randrange(1, len(row))
                wrong = [[*row[:at], below[at], *row[at + 1 :]], [*row, below[0]], [row[-1], *below]]
                assert not found(document, *(joint.join(cells) for cells in wrong if cells != row)), (
                    document.text
                )


def test_exactly_the_words_that_stand_are_found_among_struck_white_and_covered_ones():
    rng = random.Random(5)
    for _ in range(60):
        words = [
            f"{name}{rng.randrange(10, 99)}"
            for name in rng.sample(["fee", "tax", "cap", "sum", "due", "net"], 6)
        ]
        at, fate = (
            rng.randrange(1, 5),
            rng.choice(["struck", "filled stroke", "white", "unpainted", "covered"]),
        )
        x = 72 + 36 * at
        paint = {"white": "1 g ", "unpainted": "3 Tr "}.get(fate, "")
        pieces = [
            f"q {paint if n == at else ''}{lines(word, x=72 + 36 * n, size=10)}Q "
            for n, word in enumerate(words)
        ]
        marks = {
            "struck": f"{x} 703 m {x + 30} 703 l S",
            "filled stroke": f"{x} 702.5 30 0.6 re f",
            "covered": f"{x - 1} 697 32 12 re f",
        }
        document = page("".join(rng.sample(pieces, 6)) + marks.get(fate, ""), font=COURIER)
        for start in range(5):
            for end in range(start + 1, 7):
                quote = " ".join(words[start:end])
                assert verify(document, quote).ok == (not start <= at < end), (fate, quote, document.text)


@pytest.mark.parametrize("order", ["rows", "columns"])
def test_all_that_stands_in_one_box_of_a_grid_is_one_cell(order):
    pieces = [(60 + 100 * x, 700 - 50 * y, f"Cell {x}{y}") for x in range(3) for y in range(4)]
    pieces += [(160, 625, "Media City")]
    document = page(stored(pieces, order, None) + grid([55, 155, 255, 355], [712, 662, 612, 562, 512]))
    whole = "Cell 01 | Cell 11 Media City | Cell 21"
    assert found(document, whole, "Cell 01 | Cell 11 | Cell 21") == [whole]


def boxed(*cells):
    """Cells as Word prints them, each (left, bottom, right, top, *lines), with the text at its middle."""
    stream = ""
    for left, bottom, right, top, *texts in cells:
        stream += grid([left, right], [bottom, top])
        for number, text in enumerate(texts):
            y = (bottom + top) / 2 + 10 * (len(texts) - 1) - 20 * number - 3
            stream += lines(text, x=left + 5, y=y, size=10)
    return stream


def test_a_cell_that_spans_rows_is_read_with_each_of_them_and_with_no_other():
    rng = random.Random(3)
    for _ in range(30):
        cells, rows, top = [], [], 700
        for label in rng.sample(["North", "South", "East", "West"], 3):
            count = rng.randrange(1, 5)
            cells.append((50, top - 24 * count, 150, top, label))
            for _ in range(count):
                item, price = f"Item {len(rows)}a", str(rng.randrange(100, 999))
                cells += [(150, top - 24, 250, top, item), (250, top - 24, 350, top, price)]
                rows.append((label, item, price))
                top -= 24
        document = page(boxed(*cells))
        for label, item, price in rows:
            for joint in (" ", " | "):
                quotes = {row[0]: joint.join([row[0], item, price]) for row in rows}
                assert found(document, *quotes.values()) == [quotes[label]], document.text
            passage = verify(document, f"{item} {price}").passage
            assert passage.row.cells == (label, item, price) and label in passage.sentence


def test_a_cell_that_spans_rows_may_be_quoted_once_and_a_sum_is_not_repeated():
    cells = [(50, 652, 150, 700, "North"), (150, 676, 250, 700, "Roof"), (250, 676, 350, 700, "open")]
    cells += [(150, 652, 250, 676, "Drains"), (250, 652, 350, 676, "done")]
    true = ["North Roof open Drains done", "North | Roof | open |\n| Drains | done", "Drains done"]
    assert found(page(boxed(*cells)), *true, "North | Drains | open") == true
    summed = [*cells[:2], (250, 652, 350, 700, "1,200"), cells[3]]
    assert page(boxed(*summed)).text.count("1,200") == 1


@pytest.mark.parametrize("order", ["rows", "columns"])
def test_a_column_that_only_lacks_its_rules_spans_no_rows(order):
    rows = [("Roof", "open"), ("Drains", "done"), ("Boiler", "due")]
    pieces = [(55 + 100 * x, 684 - 24 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    borders = grid([50, 150], [700, 628]) + grid([150, 250], [700, 676, 652, 628])
    document = page(stored(pieces, order, None) + borders)
    assert document.text == "| Roof | open |\n| Drains | done |\n| Boiler | due |\n"


def test_a_box_is_one_cell_in_a_table_of_one_row():
    address = ["Polaris House", "North Star Avenue", "Swindon", "England"]
    document = page(
        boxed((50, 600, 90, 700, "1"), (90, 600, 250, 700, *address), (250, 600, 350, 700, "Let"))
    )
    assert verify(document, "Swindon").passage.row.cells == ("1", " ".join(address), "Let")


def test_the_first_halves_of_broken_figures_make_no_row():
    stream = grid([50, 150, 190, 230], [700, 670]) + lines("Cash sales", x=55, y=688, size=10)
    stream += lines("$2200", "0", x=155, y=688, size=10) + lines("$2400", "0", x=195, y=688, size=10)
    document = page(stream)
    assert verify(document, "Cash sales").passage.row.cells == ("Cash sales", "$2200 0", "$2400 0")
    assert not found(document, "Cash sales | $2200 | $2400", "Cash sales $2200 $2400")


def test_a_label_that_wraps_around_its_figure_does_not_join_the_row_above():
    cells = [(60, 714, "Tests"), (200, 714, "45%"), (60, 700, "Essays"), (200, 700, "3%")]
    cells += [(60, 686, "Weekly"), (60, 674, "Reports"), (200, 680, "5%")]
    document = page("".join(lines(text, x=x, y=y, size=10) for x, y, text in cells))
    true = ["Essays | 3%", "Weekly Reports | 5%"]
    assert found(document, *true, "Weekly Reports | 3%") == true


def test_the_line_below_a_table_is_no_cell_of_its_last_row():
    pieces = [(60 + 100 * x, 700 - 14 * y, f"{x + 1}{y}00") for x in range(3) for y in range(3)]
    document = page(stored([*pieces, (60, 640, "Other income")], "rows", None))
    assert verify(document, "2200 | 3200").ok
    assert verify(document, "2200 | 3200 | Other income").reason == "cut_cell"


def test_a_letter_with_no_ink_at_its_core_is_seen_under_a_veil():
    veil = "60 690 m 400 690 l 400 760 l 399 760 l 399 691 l 60 691 l f"  # its box covers the word
    assert page(lines("ENGLISH", size=40) + veil).text == "ENGLISH\n"


def test_a_redline_reads_as_its_new_wording():
    document = page(
        lines("Pay in 3060 days.", size=10) + "114 703 m 126 703 l S 126 698.5 m 138 698.5 l S", font=COURIER
    )
    assert document.text == "Pay in ~~30~~60 days.\n"
    assert found(document, "Pay in 3060 days.", "Pay in 30", "Pay in 60 days.") == ["Pay in 60 days."]


@pytest.mark.parametrize(
    ("stream", "shown"),
    [
        ("{text} 95 697 20 12 re f", "Pay ███ now"),
        ("95 697 20 12 re f {text}", "Pay ███ now"),
        ("{text} 1 g 95 697 20 12 re f 0 g " + lines("700", x=96, size=10), "Pay 700 now"),
        ("60 690 200 30 re f 1 g {text}", "Pay 900 now"),
        ("1 1 0 rg 60 690 200 30 re f 0 g {text}", "Pay 900 now"),
        ("q 60 690 55 30 re W n {text} Q", "Pay 900"),
        ("q 2 0 0 2 0 0 cm 30 345 27.5 15 re W n 0.5 0 0 0.5 0 0 cm {text} Q", "Pay 900"),
        ("{text} 60 690 200 30 re 61 691 198 28 re f*", "Pay 900 now"),
        ("{text} 14 w 95 703 m 100 704 108 702 115 703 c S", "Pay ███ now"),
        ("{text} 95 697 20 12 re 96 698 18 10 re f", "Pay ███ now"),
        ("{text} " + lines("off the page", y=900), "Pay 900 now"),
        ("{text} " + lines("Pay 900 now", x=72.3, size=10), "Pay 900 now"),
    ],
    ids=[
        "under black",
        "on black",
        "retyped",
        "white on black",
        "on yellow",
        "clipped",
        "clipped to scale",
        "framed",
        "marker pen",
        "filled twice",
        "outside",
        "doubled",
    ],
)
def test_text_is_what_shows(stream, shown):
    assert page(stream.format(text=lines("Pay 900 now", size=10)), font=COURIER).text == f"{shown}\n"


@pytest.mark.parametrize(
    ("annotation", "shown"),
    [
        ("/StrikeOut /C [1 0 0] /QuadPoints [96 709 114 709 96 697 114 697]", "Pay ~~900~~ now\n"),
        ("/Highlight /C [1 1 0] /QuadPoints [96 709 114 709 96 697 114 697]", "Pay 900 now\n"),
        ("/Square /IC [0 0 0]", "Pay ███ now\n"),
        ("/Text /Contents (Withdrawn in May.)", "Pay 900 now\n\n[note on page 1]\n\nWithdrawn in May."),
        ("/Text /F 2 /Contents (Hidden note)", "Pay 900 now\n"),
    ],
)
def test_annotations_count_as_they_show(annotation, shown):
    added = f"<< /Rect [94 696 116 710] /Subtype {annotation} >>"
    assert page(lines("Pay 900 now", size=10), font=COURIER, annotations=added).text == shown


def test_a_box_of_a_form_shows_its_tick():
    boxes = "".join(
        f"<< /Subtype /Widget /AS /{state} /Rect [58 {y} 68 {y + 10}] >>"
        for state, y in (("Off", 698), ("Yes", 684))
    )
    document = page(lines("Dogs are allowed", "Cats are allowed"), annotations=boxes)
    assert found(document, "Dogs are allowed", "Cats are allowed") == ["Cats are allowed"]


LEFT = [
    "The buyer shall take the goods at the",
    "port of loading and in any event may not",
    "resell them to any other dealer, and the",
]
RIGHT = [
    "seller shall insure them in transit and",
    "reject any claim for damage that is made",
    "later than thirty days after delivery.",
]


@pytest.mark.parametrize("order", ["rows", "columns", "none"])
@pytest.mark.parametrize("drop", [0, 5])
def test_columns_are_read_one_after_the_other(order, drop):
    pieces = [(60, 700 - 12 * n, text) for n, text in enumerate(LEFT)]
    pieces += [(300, 700 - drop - 12 * n, text) for n, text in enumerate(RIGHT)]
    document = page(stored(pieces, order, random.Random(1)))
    assert document.text.splitlines() == LEFT + RIGHT


def test_the_wide_spaces_of_justified_lines_make_no_table():
    texts = [
        "The seller shall give notice of any",
        "claim within thirty",
        "days after delivery",
        "or else it is waived.",
    ]
    spacings = [0, 48, 48, 0]  # which stretch the second and third lines to the width of the first
    stream = "".join(
        f"{spacing} Tw " + lines(text, y=700 - 12 * n, size=10)
        for n, (text, spacing) in enumerate(zip(texts, spacings, strict=True))
    )
    assert page(stream, font=COURIER).text.splitlines() == texts


def test_a_wrapped_cell_stays_one_cell_under_its_header():
    cells = lines("Item", x=60) + lines("2023", x=250) + lines("2024", x=350)
    cells += lines("Cash used in investing", "activities", x=60, y=680) + lines("1,200", x=350, y=673)
    document = page(
        cells + lines("Total", x=60, y=645) + lines("700", x=250, y=645) + lines("1,900", x=350, y=645)
    )
    row = verify(document, "1,200").passage.row
    assert row == Row(("Cash used in investing activities", "", "1,200"), ("Item", "2023", "2024"), 2, 2)
    true = ["Cash used in investing activities 1,200", "Cash used in investing activities | 1,200"]
    assert (
        found(document, *true, "activities 1,200", "Cash used in investing activities | 1,200 | | Total")
        == true
    )
    assert search([document], "total 700").total == 1


def test_a_quote_without_bars_cannot_join_two_cells_into_a_new_statement():
    table = [
        ["Item", "Status"] * 2,
        ["Roof", "not covered", "Windows", "covered"],
        ["Boiler", "covered", "Drains", "not covered"],
    ]
    document = page(
        "".join(
            lines(cell, x=60 + 110 * x, y=700 - 20 * y)
            for y, row in enumerate(table)
            for x, cell in enumerate(row)
        )
    )
    assert found(document, "Roof not covered", "covered Drains", "not covered Windows", "Roof not") == [
        "Roof not covered"
    ]


def test_the_number_of_a_clause_and_a_filled_in_blank_make_no_table():
    clauses = "".join(
        lines(f"{n}.", y=700 - 14 * n) + lines("The tenant shall pay on time.", x=110, y=700 - 14 * n)
        for n in range(1, 5)
    )
    blank = lines("The deposit that the tenant pays at the start of the lease", "shall be", y=500) + lines(
        "900 dollars.", x=190, y=486.25
    )
    assert "|" not in page(clauses + blank).text


def test_the_narrow_spaces_of_a_tight_line_are_kept():
    document = page("BT /F 10 Tf 72 700 Td [(The) -130 (tenant) -130 (pays) -170 ( ) 278 (rent)] TJ ET")
    assert document.text == "The tenant pays rent\n"


def test_a_range_of_raised_note_marks_may_be_left_out():
    document = page(lines("The gains are clear^1–9^, as all agree."))
    true = ["are clear, as all agree", "are clear1–9, as all agree"]
    assert found(document, *true) == true


def test_the_ligatures_that_windows_misnames_are_spelt_out():
    font = (
        "/Subtype /Type1 /BaseFont /Times-Roman /Encoding << /Differences [1 /fi 3 /fl] >> /ToUnicode 6 0 R"
    )
    misnamed = "2 beginbfchar <01> <019F> <03> <014C> endbfchar "
    document = page(
        misnamed + "BT /F 12 Tf 72 700 Td (No\\001ce of so\\003ware in \\003saka) Tj ET", font=font
    )
    assert document.text == "Notice of software in Ōsaka\n"


@pytest.mark.parametrize("matrix", ["1 0 0 1", "0 1 -1 0"], ids=["level", "turned"])
def test_a_ligature_is_known_by_its_shape(matrix):
    font = (
        "/Subtype /Type1 /BaseFont /Times-Roman /Encoding << /Differences [1 /fi 3 /fl] >> /ToUnicode 6 0 R"
    )
    unnamed = "2 beginbfchar <01> <0000> <03> <0000> endbfchar "  # the page doubles as the font's map
    document = page(
        unnamed + f"BT /F 12 Tf {matrix} 72 500 Tm (The \\001rst \\003at is let.) Tj ET", font=font
    )
    assert found(document, "The first flat is let.", "The first fiat is let.") == ["The first flat is let."]


@pytest.mark.parametrize("direction", ["H", "V"])
def test_chinese_is_read_whether_or_not_the_machine_has_its_font(direction):
    system = "/CIDSystemInfo << /Registry (Adobe) /Ordering (GB1) /Supplement 4 >>"
    descriptor = "/FontDescriptor << /FontName /STSong-Light /Flags 6 /FontBBox [0 -200 1000 900] >>"
    glyphs = f"<< /Type /Font /Subtype /CIDFontType0 /BaseFont /STSong-Light {system} {descriptor} >>"
    font = f"/Subtype /Type0 /Encoding /UniGB-UCS2-{direction} /DescendantFonts [{glyphs}] /BaseFont /STSong"
    first, second = (text.encode("utf-16-be").hex(" ", 2) for text in ("押金应当在三十", "日内退还"))
    step = "-16 0"
    if direction == "H":  # each character by itself, as justified text is stored
        first, step = first.replace(" ", "> Tj <"), "0 -16"
    document = page(f"BT /F 12 Tf 200 700 Td <{first}> Tj {step} Td <{second}> Tj ET", font=font)
    assert verify(document, "押金应当在三十日内退还").ok, document.text
