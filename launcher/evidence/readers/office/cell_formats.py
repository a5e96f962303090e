"""A cell's value as Excel shows it: 12.5%, not 0.125. No maintained Python library does this."""

import calendar
import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import WINDOWS_EPOCH

from launcher.evidence.readers.numerals import DIGITS, FORMAL_DIGITS, chinese

# Built-in formats that the file names only by number, and whose look depends on the reader's region.
REGIONAL_FORMATS = {
    14: "yyyy-mm-dd",
    22: "yyyy-mm-dd h:mm",
    30: "yyyy-mm-dd",
    44: '"$"#,##0.00;"$"(#,##0.00);"$"-',
    **dict.fromkeys((27, 36, 50, 52, 57), "yyyy年m月"),
    **dict.fromkeys((28, 29, 51, 53, 54, 58), "m月d日"),
    31: "yyyy年m月d日",
    **dict.fromkeys((32, 34, 55), "h时mm分"),
    **dict.fromkeys((33, 35, 56), "h时mm分ss秒"),
}
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|e[+-]0+|y+|m+|d+|h+|s+|a{3,4}|.', re.I)
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?[\d.]+)\]")
COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}
_CHINESE_NUMERALS = re.compile(r"\[DBNum([12])\]", re.I)
_DIGITS = ("0", "#", "?")
_EXACT = Context(prec=400, rounding=ROUND_HALF_UP)


def displayed(value: str | float, code: str, epoch: datetime = WINDOWS_EPOCH) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        return value
    tokens, signed = _section(value, code)
    is_date = is_date_format("".join(tokens)) and value >= 0
    if is_date:
        shown = _moment(value, tokens, epoch)
    else:
        sign = "-" if signed and value < 0 else ""
        shown = sign + _number(Decimal(f"{abs(value):.15g}"), tokens).strip()
    if numerals := _CHINESE_NUMERALS.search("".join(tokens)):
        return _in_chinese(shown, formal=numerals[1] == "2", is_date=is_date)
    return shown


def shows_text(code: str) -> bool:
    """A fourth part is for text, and `;;;` hides a cell."""
    return not code.endswith(";") or code.count(";") < 3


def _in_chinese(shown: str, formal: bool, is_date: bool) -> str:
    """A year and decimals are spelt digit by digit."""

    def spelt(figure: re.Match[str]) -> str:
        if shown[: figure.start()].endswith(".") or (is_date and len(figure[0]) == 4):
            return "".join((FORMAL_DIGITS if formal else DIGITS)[int(digit)] for digit in figure[0])
        words = chinese(int(figure[0]), formal)
        return words.replace("一十", "十") if is_date else words

    return re.sub(r"\d+", spelt, shown)


def _section(value: float, code: str) -> tuple[list[str], bool]:
    """The part of `positive;negative;zero` that applies, and whether a minus sign must be added to it."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    if _CONDITION.search(code):
        for section in sections:
            test = _CONDITION.search("".join(section))
            if not test or COMPARISONS[test[1]](value, float(test[2])):
                return section, "-" not in "".join(map(_literal, section))
    index = 1 if value < 0 else 2 if value == 0 else 0
    if index >= len(sections) or "@" in sections[index]:
        return sections[0], True
    # Where colour alone marks a loss, plain text needs the sign.
    return sections[index], _visible(sections[index]) == _visible(sections[0])


def _number(value: Decimal, tokens: list[str]) -> str:
    slots = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not slots:
        general = f"{float(value):.15g}".upper()
        return "".join(general if token.lower() in ("general", "@") else _literal(token) for token in tokens)
    first, last = slots[0], slots[-1] + 1
    if first and tokens[first - 1] == ".":
        first -= 1
    value *= 100 ** tokens.count("%")
    if "/" in tokens[first:last]:
        return _fraction(value, "".join(tokens[first:]))
    body, rest = tokens[first:last], tokens[last:]
    while rest[:1] == [","]:  # shown in thousands, or millions
        value, rest = value / 1000, rest[1:]
    if rest and re.fullmatch(r"e[+-]0+", rest[0], re.I):
        power = value.adjusted() if value else 0
        value, rest = value.scaleb(-power), [f"E{power:+0{len(rest[0]) - 1}}", *rest[1:]]
    return "".join([*map(_literal, tokens[:first]), _figures(value, body), *map(_literal, rest)])


def _figures(value: Decimal, body: list[str]) -> str:
    point = body.index(".") if "." in body else len(body)
    places = "".join(token for token in body[point:] if token in _DIGITS)
    rounded = value.quantize(Decimal(1).scaleb(-len(places)), context=_EXACT)
    whole, _, decimals = f"{rounded:f}".partition(".")
    slots = "".join(token for token in body[:point] if token in _DIGITS)
    whole = whole.lstrip("0").zfill(len(slots.lstrip("#?")))  # from the first 0 on, every place is filled
    decimals = decimals.rstrip("0").ljust(places.rfind("0") + 1, "0")
    if "," in body[:point]:
        whole = re.sub(r"(?<=\d)(?=(\d{3})+$)", ",", whole)
    else:  # digits fill the slots from the right, around literals such as the dashes of 000-0000
        filled = ""
        for token in reversed(body[1:point]):
            piece, whole = (whole[-1:], whole[:-1]) if token in _DIGITS else (_literal(token), whole)
            filled = piece + filled
        whole += filled
    return f"{whole}.{decimals}" if decimals else whole


def _fraction(value: Decimal, pattern: str) -> str:
    above, _, below = pattern.partition("/")
    mixed = " " in above
    whole = int(value) if mixed else 0
    if fixed := re.match(r"[1-9]\d*", below):
        top, bottom = round((value - whole) * int(fixed[0])), int(fixed[0])
    else:
        largest = 10 ** sum(map(below.count, _DIGITS)) - 1
        top, bottom = Fraction(value - whole).limit_denominator(largest).as_integer_ratio()
    if mixed and top in (0, bottom):
        return str(whole + top // bottom)
    return f"{whole or ''} {top}/{bottom}"


def _moment(serial: float, tokens: list[str], epoch: datetime) -> str:
    seconds = round(serial * 86_400)
    leap_bug = epoch == WINDOWS_EPOCH and 1 <= serial < 60  # Excel believes in 29 February 1900
    at = epoch + timedelta(days=leap_bug, seconds=seconds)
    codes = [token.lower() for token in tokens]
    hour = (at.hour % 12 or 12) if "am/pm" in codes else at.hour
    words = {
        "mmm": calendar.month_abbr[at.month],
        "mmmm": calendar.month_name[at.month],
        "ddd": calendar.day_abbr[at.weekday()],
        "dddd": calendar.day_name[at.weekday()],
        "aaa": "一二三四五六日"[at.weekday()],
        "aaaa": "星期" + "一二三四五六日"[at.weekday()],
        "yy": f"{at:%y}",
        "yyyy": str(at.year),
        "am/pm": "AM" if at.hour < 12 else "PM",
        "[h]": str(seconds // 3600),
        "[hh]": f"{seconds // 3600:02}",
        "[m]": str(seconds // 60),
        "[mm]": f"{seconds // 60:02}",
        "[s]": str(seconds),
        "[ss]": f"{seconds:02}",
    }
    units = [
        (index, code.lstrip("[")[0])
        for index, code in enumerate(codes)
        if re.fullmatch(r"\[?[ymdhs]+\]?", code)
    ]
    # `m` is the minute after an hour or before a second, and the month anywhere else.
    minutes = {
        index
        for n, (index, _) in enumerate(units)
        if (n and units[n - 1][1] == "h") or (n + 1 < len(units) and units[n + 1][1] == "s")
    }
    shown = []
    for index, code in enumerate(codes):
        numbers = {"d": at.day, "h": hour, "s": at.second, "m": at.minute if index in minutes else at.month}
        if code in words or code[0] not in numbers:
            shown.append(words.get(code) or _literal(tokens[index]))
        else:
            shown.append(str(numbers[code[0]]).zfill(len(code)))
    return "".join(shown)


def _visible(tokens: list[str]) -> str:
    return "".join(map(_literal, tokens)).strip()


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, and the region that it belongs to
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # colours, conditions and padding
        return ""
    return token[1:-1] if token[0] == '"' else token.removeprefix("\\")
