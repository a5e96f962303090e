import random
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest

from launcher.review.arithmetic import calculate
from launcher.review.numerals import figures
from launcher.review.proof import Faulty
from launcher.review.stages.checker import Checker
from tests.review.support import LASTS, PAYS, Table, claim


def handed(work, status, formula, figure):
    table = Table({"memo.md": work})
    sum = {"formula": formula, "figure": figure}
    item = claim(quote=work, status=status, evidence=[PAYS, LASTS], calculation=sum)
    return table, table.seat(Checker).hand_over(claims=[item])


def test_code_works_a_figure_out_from_the_quotes_and_the_report_shows_how():
    table, _ = handed("The rent comes to 280,000 in all.", "contradicted", "4,800*12*5", "280,000")
    table.publish()
    shown = "4,800 × 12 × 5 = 288,000 · the work has 280,000 · in no quote: 12"
    assert shown in Path("out/report.md").read_text()


@pytest.mark.parametrize(
    ("work", "formula", "figure", "answer"),
    [
        ("It comes to 288,000 in all.", "4800 × 12 × 5", "288,000", "Accepted: 1"),
        ("It comes to $0.29 million in all.", "4800 * 12 * 5", "$0.29 million", "Accepted: 1"),
        (
            "It comes to 280,000 in all.",
            "4800 * 12 * 5",
            "280,000",
            "comes to 288,000, so it does not support",
        ),
        ("It comes to 345,600 in all.", "4800 * 12 * 6", "345,600", "uses 6, which no quote"),
        ("It comes to 345,600 in all.", "345600", "345,600", "which no quote"),
        ("It comes to 1,200 in all.", "100 * 12", "1,200", "no figure that your evidence quotes"),
        ("It comes to 280,000 in all.", "4800 * 12 * 5", "288,000", "a number that the claim states"),
        ("It comes to 280,000 in all.", "4800 * 12 * 5", "280,000 (288,000)", "does not support"),
        ("It comes to 300,000 in all.", "4800 * 12 * 5", "0.3 million", "does not support"),
        ("It comes to 5.0 thousand in all.", "4800 / 1000", "5", "does not support"),
        (f"It comes to 0.{'1' * 40} in all.", "4800 / 5", f"0.{'1' * 40}", "does not support"),
    ],
)
def test_a_supported_figure_must_follow_from_quoted_figures(work, formula, figure, answer):
    assert answer in handed(work, "supported", formula, figure)[1]


@pytest.mark.parametrize(
    "formula",
    ["", "1 +", "(1", "1)", "1 / 0", "0 / 0", "9^9^9^9^9^9^9^9", "(" * 200, "x", "1 2", "0^-1", "0^(-1)"],
)
def test_a_formula_that_is_none_is_refused(formula):
    with pytest.raises(Faulty):
        calculate(formula)


def test_formulas_agree_with_exact_fractions():
    chance = random.Random(14)

    def formula(depth):
        if not depth:
            return str(chance.randint(1, 999))
        text = f"{formula(chance.randrange(depth))} {chance.choice('+-*')} {formula(chance.randrange(depth))}"
        return f"({text}) / {chance.randint(1, 9)}" if chance.random() < 0.4 else text

    for _ in range(300):
        text = formula(3)
        assert abs(Fraction(calculate(text).replace(",", "")) - Fraction(eval(text))) < 0.01, text


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("1,234.50 or 1.234,75 or 12 345", "1234.5 1234.75 12345"),
        ("480万元，三十日内，１２％", "480 4800000 30 12 0.12"),
        ("twenty-five days and $4.8 million", "25 4.8 4800000"),
        ("lots 1,2,3 and 12,34,567", "1 2 3 1234567"),
    ],
)
def test_figures_are_read_as_people_write_them(text, numbers):
    assert figures(text) >= set(map(Decimal, numbers.split()))
