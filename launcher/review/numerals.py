"""Numbers as people write them."""

import re
import unicodedata
from decimal import Decimal

NUMERALS = "零〇一二两三四五六七八九十百千"
_DIGITS = dict(zip(NUMERALS, (0, 0, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 100, 1000), strict=True))
_UNITS = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen"
_TEENS = "sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = dict(zip(f"{_UNITS} {_TEENS} {_TENS}".split(), [*range(20), *range(20, 100, 10)], strict=True))
_WORD = "|".join(_WORDS)
_SPELT = re.compile(rf"\b(?:(?:{'|'.join(_TENS.split())})[- ])?(?:{_WORD})\b")
_SCALES = {"%": -2, "per cent": -2, "percent": -2, "hundred": 2, "thousand": 3, "万": 4, "million": 6}
_SCALES |= {"亿": 8, "billion": 9}
_FIGURE = re.compile(rf"(\d+(?:[.,]\d+|[ '’]\d{{3}}(?!\d))*)\s*({'|'.join(_SCALES)})?")
_WITH_POINT = re.compile(r"(?:\d+|\d{1,3}(?:,\d\d\d?)*,\d{3}|\d{1,3}(?:[ '’]\d{3})+)(?:\.\d+)?")
_WITH_COMMA = re.compile(r"(?:\d+|\d{1,3}(?:[. '’]\d{3})+),\d+|\d{1,3}(?:\.\d{3}){2,}")


def normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def in_digits(text: str) -> str:
    """The text, normalised, with Chinese numerals as digits."""
    return re.sub(f"[{NUMERALS}]+", lambda found: str(_chinese_value(found[0])), normalised(text))


def figures(text: str) -> set[Decimal]:
    """Every number in a text, without its sign. "4.8 million" gives both 4.8 and 4,800,000."""
    found: set[Decimal] = set()
    for written, scale in _FIGURE.findall(_SPELT.sub(_spelt, in_digits(text))):
        # A space may part thousands, or two numbers; a comma may part a list.
        pieces = [written, *written.split(" ")] if value(written) is not None else re.split("[, ]", written)
        values = {each for each in map(value, pieces) if each is not None}
        found |= values | {each.scaleb(_SCALES.get(scale, 0)) for each in values}
    return found


def value(written: str) -> Decimal | None:
    """1,234.5 or 1.234,5. Where both readings are possible, the point is the decimal mark."""
    if _WITH_POINT.fullmatch(written):
        return Decimal(re.sub("[, '’]", "", written))
    if _WITH_COMMA.fullmatch(written):
        return Decimal(re.sub("[. '’]", "", written).replace(",", "."))
    return None


def _spelt(found: re.Match[str]) -> str:
    return str(sum(_WORDS[word] for word in re.split("[- ]", found[0])))


def _chinese_value(numerals: str) -> int:
    total = digit = 0
    for numeral in numerals:
        worth = _DIGITS[numeral]
        if worth >= 10:  # 十, 百 or 千 multiplies the digit before it
            total, digit = total + (digit or 1) * worth, 0
        else:
            digit = digit * 10 + worth
    return total + digit
