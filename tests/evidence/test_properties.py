"""Seeded properties: no layout loses a true quote, and no alteration passes for one."""

import random
import re

import pytest

from benchmarks.quotes import write_quotes
from launcher.evidence import search, text_document, verify

TYPOGRAPHY = {"，": ",", "；": ";", "“": '"', "”": '"', "fi": "ﬁ", "%": "％", "1": "１"}


@pytest.fixture(params=["terms-en.txt", "terms-zh.txt"])
def clauses(request, tmp_path):
    write_quotes(tmp_path, 0.16, 0)
    text = (tmp_path / "materials" / request.param).read_text()
    joint = " " if "-en" in request.param else ""
    return [clause.replace("\n", joint) for clause in text.split("\n\n")[:500]]


def typeset(rng, clause):
    """The clause as a printer might set it."""

    def hyphenated(word):
        at = rng.randrange(2, len(word[0]) - 1)
        return word[0][:at] + rng.choice(["-\n", "\u00ad", "\u2010\n  ", "", ""]) + word[0][at:]

    clause = re.sub("[a-z]{6,}", hyphenated, clause)
    clause = re.sub(r"(?<=\w) ", lambda _: rng.choice([" ", " ", "\n", "  ", "\u00a0", " \n\t"]), clause)
    clause = re.sub("[一-鿿]", lambda char: char[0] + rng.choice(["", "", "", "\n", " "]), clause)
    for old, new in rng.sample(sorted(TYPOGRAPHY.items()), 3):
        clause = clause.replace(old, new)
    return clause


def alterations(rng, clause, other):
    figure = rng.choice(list(re.finditer(r"\d+", clause)))
    at = rng.randrange(figure.start() + 1, figure.end())
    yield clause[:at] + str((int(clause[at]) + rng.randrange(1, 10)) % 10) + clause[at + 1 :]
    yield clause[:at] + clause[at + 1 :]
    yield clause[:at] + rng.choice(".,- 0") + clause[at:]
    yield clause[:at] + "⁰¹²³⁴⁵⁶⁷⁸⁹"[int(clause[at])] + clause[at + 1 :]
    yield clause[: figure.start()] + "-" + clause[figure.start() :]
    yield clause[:at]
    yield clause[at:]
    if negation := re.search(" not |不", clause):
        yield clause.replace(negation[0], " ")
        yield clause[negation.end() :]
    else:
        yield re.sub("(?<=shall )|(?<=must )", "not ", re.sub("(?=应当|可以)", "不", clause))
    yield clause[:at] + other[len(other) // 3 :]
    letter = rng.choice(list(re.finditer(r"[^\W\d]", clause[1:-2]))).start() + 1
    yield clause[:letter] + clause[letter + 1 :]
    if word := re.search("[a-z]{6,}", clause):
        yield clause[word.start() + 2 :]
        yield clause.replace(word[0], word[0].upper())


def test_every_true_quote_is_found_where_it_stands(clauses):
    rng = random.Random(1)
    printed = [typeset(rng, clause) for clause in clauses]
    document = text_document("terms", "\n\n".join(printed))
    for clause, original in zip(clauses, printed, strict=True):
        passage = verify(document, clause).passage
        assert passage and passage.original == original == document.text[passage.start : passage.end], clause
        assert passage.place == f"line {document.text.count(chr(10), 0, passage.start) + 1}"


def test_none_of_thousands_of_alterations_is_accepted(clauses):
    rng = random.Random(2)
    tried = 0
    for clause in clauses:
        document = text_document("terms", f"Terms\n\n{typeset(rng, clause)}\n\nEnd")
        for quote in alterations(rng, clause, rng.choice(clauses)):
            tried += quote != clause
            assert quote == clause or not verify(document, quote).ok, (document.text, quote)
    assert tried > 5000


def test_a_number_that_is_wrapped_by_width_stays_one_number():
    sentence = "本年度亏损为-1,234,567.89元，较上年同期增加12.75%，应于20240305日前向全体股东披露。"
    numbers = [range(number.start() + 1, number.end()) for number in re.finditer(r"[-\d,.%]+", sentence)]
    for width in range(14, len(sentence)):
        document = text_document("terms", "\n".join(re.findall(f".{{1,{width}}}", sentence)))
        assert verify(document, sentence).ok, width
        for at in (at for inside in numbers for at in inside):
            assert not verify(document, sentence[:at]).ok and not verify(document, sentence[at:]).ok, (
                width,
                at,
            )


def test_search_counts_every_occurrence_whatever_the_layout(clauses):
    rng = random.Random(3)
    document = text_document("terms", "\n\n".join(typeset(rng, clause) for clause in clauses))
    counts = {
        word: "\n".join(clauses).lower().count(word) for word in ("shall not", "deliver", "交付", "不得")
    }
    assert {word: search([document], word).total for word in counts} == counts
    assert sum(counts.values()) > 100


def test_any_characters_get_a_verdict_and_an_accepted_quote_keeps_its_letters_and_digits():
    rng = random.Random(4)
    alphabet = [*'ab10不十 \n\t-—\u00ad.,，。|"²ﬁé\u200b\0\ud800𠮷', "word", "\n\n"]
    accepted = 0
    for _ in range(3000):
        text = "".join(rng.choices(alphabet, k=rng.randrange(40)))
        start = rng.randrange(len(text) + 1)
        quote = text[start : start + rng.randrange(25)] + rng.choice(["", "", *alphabet])
        if passage := verify(text_document("noise", text), quote).passage:
            accepted += 1
            letters = [re.findall("[ab01不十]", each) for each in (passage.original, quote)]
            assert letters[0] == letters[1] and passage.original in passage.sentence
    assert accepted > 100
