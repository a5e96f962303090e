"""Work out a derived figure. The role gives the formula, the evidence the numbers, and code the result."""

import operator
import re
from collections.abc import Callable, Iterable
from decimal import Decimal, DecimalException

from launcher.review.numerals import figures, normalised, value
from launcher.review.proof import Faulty
from launcher.review.records import CheckedCalculation, Proof
from launcher.review.shapes import Calculation

_CONVERSIONS = {Decimal(n) for n in (4, 7, 12, 24, 52, 60, 360, 365, 366)}
"""With the powers of ten, the numbers that need no source. The report names each one that is used."""
_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|\S")
_SIGNS = str.maketrans("×÷−", "*/-")
_SHOWN_SIGNS = str.maketrans("*/-", "×÷−")
_SUMS = {"+": operator.add, "-": operator.sub}
_PRODUCTS = {"*": operator.mul, "/": operator.truediv}
_POWERS = {"^": operator.pow}
_LEVELS: tuple[dict[str, Callable[..., Decimal]], ...] = (_SUMS, _PRODUCTS, _POWERS)
_MOST_BRACKETS = 50
_LARGEST = Decimal(10) ** 20
_SYNTAX = "a formula holds only numbers, brackets and + - * / ^"


def check(calculation: Calculation, claim: str, evidence: Iterable[Proof]) -> CheckedCalculation:
    """`claim` is the passage of the work that states the figure."""
    # As the work writes them: the role's spelling could add a number, or drop a digit of precision.
    stated = [number for number in figures(claim) if number in figures(calculation.figure)]
    if not stated:
        raise Faulty(f"`figure` must be a number that the claim states, and {calculation.figure} is not")
    formula = _Formula(calculation.formula)
    result = formula.result()
    quoted = {number for proof in evidence for number in figures(proof.quote)}
    unquoted = [number for number in formula.numbers if number not in quoted]
    if unfounded := [number for number in unquoted if not _is_conversion(number)]:
        raise Faulty(f"the formula uses {shown(unfounded[0])}, which no quote in your evidence holds")
    if len(unquoted) == len(formula.numbers):
        raise Faulty("the formula uses no figure that your evidence quotes")
    return CheckedCalculation(
        formula=formula.text,
        figure=calculation.figure,
        result=shown(result),
        # The work says in words whether it is a rise or a fall.
        agrees=any(_rounds_to(abs(result), figure) for figure in stated),
        conversions=list(dict.fromkeys(map(shown, unquoted))),
    )


def calculate(formula: str) -> str:
    return shown(_Formula(formula).result())


def shown(number: Decimal) -> str:
    return f"{number:,.6f}".rstrip("0").rstrip(".")


def _rounds_to(result: Decimal, figure: Decimal) -> bool:
    """To the last digit that the figure shows."""
    half_a_unit = Decimal("0.5").scaleb(int(figure.as_tuple().exponent))
    return abs(result - figure) <= half_a_unit


def _is_conversion(number: Decimal) -> bool:
    return number in _CONVERSIONS or number.normalize().as_tuple().digits == (1,)


class _Formula:
    """A recursive-descent reader, in decimals."""

    def __init__(self, text: str) -> None:
        self._tokens = _TOKEN.findall(normalised(text).translate(_SIGNS).replace("**", "^"))
        self.text = " ".join(self._tokens).replace("( ", "(").replace(" )", ")").translate(_SHOWN_SIGNS)
        self.numbers: list[Decimal] = []

    def result(self) -> Decimal:
        if self._tokens.count("(") > _MOST_BRACKETS:
            raise Faulty(f"a formula may have {_MOST_BRACKETS} brackets at most")
        try:
            result = self._expression(0)
        except DecimalException as error:
            raise Faulty("the formula divides by zero, or has no finite result") from error
        if self._tokens:
            raise Faulty(_SYNTAX)
        if abs(result) >= _LARGEST:
            raise Faulty("the formula's result is too large")
        return result

    def _expression(self, level: int) -> Decimal:
        if level == len(_LEVELS):
            return self._operand()
        # A leading minus is a subtraction from nothing.
        is_negative = level == 0 and self._tokens[:1] == ["-"]
        result = Decimal(0) if is_negative else self._expression(level + 1)
        while self._tokens and self._tokens[0] in _LEVELS[level]:
            operation = _LEVELS[level][self._tokens.pop(0)]
            result = operation(result, self._expression(level + 1))
        return result

    def _operand(self) -> Decimal:
        token = self._next()
        if token == "(":
            result = self._expression(0)
            if self._next() != ")":
                raise Faulty(_SYNTAX)
            return result
        number = value(token)
        if number is None:
            raise Faulty(_SYNTAX)
        self.numbers.append(number)
        return number

    def _next(self) -> str:
        return self._tokens.pop(0) if self._tokens else ""
