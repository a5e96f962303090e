import pytest

from launcher.evidence import verify
from tests.evidence.files import PICTURE, lines, pdf, read, without_ocr

BODY = [f"Clause {name} says something of little weight." for name in "ABCDEF"]


def page(number, *texts, notes=()):
    """With its footnotes ahead of its text, as some typesetters store them."""
    head, foot = lines("Supply Agreement", y=750, size=9), lines(f"Page {number} of 2", y=40, size=9)
    return head + lines(*notes, y=110, size=8) + lines(*texts) + foot


@pytest.fixture
def agreement():
    first = page(
        1, *BODY, "Late fees,^1^ if any, accrue daily. The Buyer shall not", notes=["^1^See annex four."]
    )
    second = page(
        2,
        *(
            "resell the confi-",
            "dential designs, except to affiliates. The plot is 10^2^ m^2^ in all.",
            *BODY,
        ),
        notes=["^2^Affiliates are listed", "in the register."],
    )
    return read("agreement.pdf", pdf(first, second))


def test_a_sentence_runs_on_past_footer_header_and_footnotes(agreement):
    passage = verify(agreement, "The Buyer shall not resell the confidential designs").passage
    assert passage.place == "page 1"
    assert "Page 1 of 2" in passage.original


def test_the_sentence_shown_runs_on_to_the_next_page(agreement):
    sentence = verify(agreement, "The Buyer shall not").passage.sentence
    assert (
        " ".join(sentence.split())
        == "The Buyer shall not resell the confi- dential designs, except to affiliates."
    )


def test_a_page_break_does_not_hide_a_negation(agreement):
    assert verify(agreement, "resell the confidential designs").reason == "cut_negation"


def test_footnotes_and_headers_can_be_quoted(agreement):
    assert verify(agreement, "Affiliates are listed in the register.").passage.place == "page 2"
    assert verify(agreement, "Supply Agreement").ok


@pytest.mark.parametrize("mark", ["", "1", "¹"])
def test_a_note_mark_may_be_kept_or_left_out(agreement, mark):
    assert verify(agreement, f"Late fees,{mark} if any, accrue daily.").ok


def test_a_power_stays_a_power(agreement):
    assert verify(agreement, "The plot is 10² m² in all.").ok
    for wrong in ("102 m²", "10 m²", "10² m", "10² m2"):
        assert not verify(agreement, f"The plot is {wrong} in all.").ok


def test_a_figure_at_the_foot_of_the_text_is_not_a_page_number():
    document = read("a.pdf", pdf(lines(*BODY, "The price rose by", "40", y=200), lines("points in May.")))
    assert not verify(document, "The price rose by points in May.").ok


def test_small_print_that_is_no_footnote_cannot_be_stepped_over():
    first = lines(*BODY, "Refunds are given") + lines("only to members and", y=590, size=8)
    assert not verify(read("a.pdf", pdf(first, lines("on request."))), "Refunds are given on request.").ok


def test_a_quote_steps_over_the_line_numbers_of_a_pleading():
    texts = [*BODY, "The witness saw the", "van leave at noon.", *BODY]
    document = read("a.pdf", pdf(lines(*(f"{number} {text}" for number, text in enumerate(texts, 1)))))
    assert verify(document, "The witness saw the van leave at noon.").ok


def test_text_that_runs_up_the_page_is_read_like_any_other():
    document = read(
        "a.pdf", pdf("0 1 -1 0 612 0 cm " + lines("The confi-", "dential plot is 10^2^ wide.", y=500))
    )
    assert verify(document, "The confidential plot is 10² wide.").ok


def test_what_was_typed_into_a_form_is_read():
    assert verify(read("a.pdf", pdf(lines("Amount due:"), field="4,200 dollars")), "4,200 dollars").ok


@without_ocr
def test_a_scan_is_unreadable_not_empty():
    document = read("scan.pdf", pdf(PICTURE, PICTURE))
    assert document.unreadable.startswith("pages 1-2: a scan")
    assert verify(document, "any words at all").reason == "unreadable"


@without_ocr
@pytest.mark.parametrize("stamp", ["", lines("ACME-000017", y=30)])
def test_a_scanned_page_is_named_and_no_quote_steps_over_it(stamp):
    document = read("a.pdf", pdf(lines("The seller agrees"), PICTURE + stamp, lines("to pay damages."), ""))
    assert [gap.partition(":")[0] for gap in document.gaps] == ["page 2"]
    assert verify(document, "to pay damages.").passage.place == "page 3"
    miss = verify(document, "The seller agrees to pay damages.")
    assert not miss.ok and "page 2: a scan" in miss.message


def test_a_picture_behind_the_text_is_only_its_background():
    assert read("a.pdf", pdf(PICTURE + lines(*BODY, *BODY, y=600))).problem is None


def test_encrypted_and_damaged_files_are_named_as_such():
    lock = (
        f"/ID [<00> <00>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -1 /O <{'11' * 32}> /U <{'22' * 32}> >>"
    )
    assert read("a.pdf", pdf(lines("Secret"), trailer=lock)).unreadable.startswith("encrypted")
    assert read("b.pdf", b"%PDF-1.4 and no more").unreadable.startswith("damaged")


@pytest.mark.parametrize("letter", ["(c) 420 <b8> -87", "-87 <b8> 420 (c)"], ids=["after", "before"])
def test_an_accent_that_is_drawn_apart_belongs_to_its_letter(letter):
    document = read("a.pdf", pdf(f"BT 72 700 Td /F 11 Tf [(Signed by Fran) {letter} (ois)] TJ ET"))
    assert verify(document, "Signed by François").ok


def test_columns_of_figures_are_two_numbers_and_spaced_thousands_are_one():
    row = lines("Monthly rent 12") + lines("800", x=200)
    document = read("a.pdf", pdf(row + lines("Deposit 12 800", y=680)))
    assert verify(document, "Monthly rent 12").ok
    assert verify(document, "Deposit 12").reason == "cut_number"
