"""A number in the numerals of a list or a cell: iv, (c), 第三, 壹万."""

import re

DIGITS, FORMAL_DIGITS = "〇一二三四五六七八九", "零壹贰叁肆伍陆柒捌玖"
_ROMAN = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ["M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"],
        strict=True,
    )
)
_SERIES = {
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
    "ideographZodiac": "子丑寅卯辰巳午未申酉戌亥",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
}


def numeral(number: int, style: str | None) -> str:
    style = (style or "decimal").replace("CircleChinese", "Circle")
    if style == "none":
        return ""
    if not 0 < number < 4000:
        return str(number)
    if style.endswith(("Letter", "Roman")):
        letters = chr(ord("A") + (number - 1) % 26) * ((number - 1) // 26 + 1)
        text = letters if style.endswith("Letter") else _roman(number)
        return text.lower() if style.startswith("lower") else text
    if "Counting" in style:
        return re.sub("^一十", "十", chinese(number))
    if style in ("chineseLegalSimplified", "ideographLegalTraditional"):
        return chinese(number, formal=True)
    series = _SERIES.get(style, "")
    if number <= len(series):
        return series[number - 1]
    return f"{number:02}" if style == "decimalZero" else str(number)


def _roman(number: int) -> str:
    text = ""
    for worth, letters in _ROMAN:
        times, number = divmod(number, worth)
        text += letters * times
    return text


def chinese(number: int, formal: bool = False) -> str:
    """Formal numerals are those of a cheque."""
    for worth, name in ((10**8, "亿"), (10**4, "万")):
        if number >= worth:
            many, rest = divmod(number, worth)
            zero = "零" if rest < worth // 10 else ""
            return chinese(many, formal) + name + (zero + chinese(rest, formal) if rest else "")
    digits, units = (FORMAL_DIGITS, "拾佰仟") if formal else (DIGITS, "十百千")
    places = zip(reversed(str(number)), ["", *units], strict=False)
    text = "".join([digits[int(digit)] + unit if digit != "0" else "零" for digit, unit in places][::-1])
    return re.sub("零+", "零", text).rstrip("零") or digits[0]
