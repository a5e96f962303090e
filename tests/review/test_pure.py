"""The small functions that shares, coverage, dates and the screen rest on."""

import random
from itertools import pairwise

import pytest

from launcher.evidence import text_document
from launcher.review.authorities.dates import commencement, lapse, latest
from launcher.review.coverage import uncovered
from launcher.review.names import WorkName
from launcher.review.numerals import in_digits
from launcher.review.screen import glob_matches
from launcher.review.shares import in_shares
from launcher.review.spans import length, merged, overlaps
from launcher.review.text import PAGE_BYTES, page_end, size


def test_spans_agree_with_sets_of_offsets():
    chance = random.Random(14)

    def offsets(spans):
        return {at for span in spans for at in range(*span)}

    for _ in range(300):
        one, *spans = (tuple(sorted(chance.sample(range(30), 2))) for _ in range(chance.randint(1, 5)))
        assert offsets(merged(spans)) == offsets(spans)
        assert all(first[1] < second[0] for first, second in pairwise(merged(spans)))
        assert length(spans) == len(offsets(spans))
        assert overlaps(one, spans) == bool(offsets([one]) & offsets(spans))


def test_shares_hold_every_item_once_in_order_and_are_even():
    chance = random.Random(14)
    for _ in range(300):
        sizes, count = [chance.randint(1, 50) for _ in range(chance.randint(1, 40))], chance.randint(1, 10)
        shares = in_shares(sizes, sizes, count)
        assert [each for share in shares for each in share] == sizes
        assert len(shares) <= count
        assert max(map(sum, shares)) <= sum(sizes) / count + max(sizes)


@pytest.mark.parametrize("piece", ["word ", "租金", "a line\n", "😀"])
def test_pages_fit_and_reach_the_end_in_any_script(piece):
    text, start = piece * 30_000, 0
    while start < len(text):
        end = page_end(text, start)
        assert 0 < size(text[start:end]) <= PAGE_BYTES
        start = end


@pytest.mark.parametrize(
    ("written", "digits"),
    [
        ("第十条", "第10条"),
        ("一百零五", "105"),
        ("一千二百六十", "1260"),
        ("二〇二四年", "2024年"),
        ("４７", "47"),
    ],
)
def test_chinese_numerals_become_digits(written, digits):
    assert in_digits(written) == digits


@pytest.mark.parametrize(
    ("read", "text", "day"),
    [
        (latest, "Made 3rd March 2016, amended Jan. 5, 2019", (2019, 1, 5)),
        (latest, "2018年10月26日 and no. 120245", (2018, 10, 26)),
        (lapse, "Repealed by the Act of 2022", ()),
        (lapse, "自2021年1月1日起废止", (2021, 1, 1)),
        (commencement, "This Act comes into force on 1 July 2022.", (2022, 7, 1)),
    ],
)
def test_a_laws_dates_are_read_from_its_text(read, text, day):
    assert read(text) == day


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("1. CLAIM, and so CLAIM.", []),
        ("CLAIM, unless the lease is void, CLAIM.", [", unless the lease is void,"]),
        ("CLAIM or 5 CLAIM.", ["or 5"]),
        ("CLAIM. Not so. CLAIM.", ["Not so."]),
    ],
)
def test_only_numbering_and_linking_words_need_no_claim(text, left):
    claims = [(at, at + 5) for at in range(len(text)) if text.startswith("CLAIM", at)]
    assert [text[start:end] for start, end in uncovered(text_document("a", text), claims)] == left


@pytest.mark.parametrize(
    ("glob", "name", "expected"),
    [
        ("advice*", "mail/2024/Advice to client.pdf", True),
        ("advice/", "advice/a/b.txt", True),
        ("advice", "old/advice/b.txt", True),
        ("mail/*.eml", "old/mail/a.eml", False),
        ("advice", "advice.txt", False),
    ],
)
def test_a_glob_matches_as_in_gitignore_but_in_any_case(glob, name, expected):
    assert glob_matches(glob, name) is expected


@pytest.mark.parametrize(
    ("work", "name", "text", "expected"),
    [
        ("memo.docx", "old/Memo v2 (1).pdf", "", True),
        ("memo.docx", "mail.txt", "See MEMO.docx, attached.", True),
        ("memo.docx", "mail.txt", "See their-memo.docx.", False),
        ("lease.md", "lease-schedule.txt", "", False),
        ("report", "mail.txt", "The report is late.", False),
    ],
)
def test_a_file_gives_the_work_away_only_by_its_whole_name(work, name, text, expected):
    assert WorkName(work).is_given_away_by(text_document(name, text)) is expected
