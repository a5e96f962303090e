"""The clause numbers that Word shows but does not store."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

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


class Numbering:
    """Counts paragraphs in reading order. The elements have lost their XML namespaces."""

    def __init__(self, numbering: Element, styles: Element) -> None:
        self._styles = {style.get("styleId"): style for style in styles.iter("style")}
        self._schemes = {scheme.get("abstractNumId"): scheme for scheme in numbering.iter("abstractNum")}
        self._lists = {entry.get("numId"): entry for entry in numbering.iter("num")}
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[Element, int]] = set()

    def label(self, paragraph: Element) -> str:
        """Count this paragraph, and return its number as shown: "3.2", "(a)", "第三条"; or ""."""
        chain = [paragraph, *self._styles_of(paragraph)]
        entry = self._lists.get(_first(chain, "pPr/numPr/numId"))
        if entry is None or (scheme := self._scheme(entry)) is None:
            return ""
        styles = [style.get("styleId") for style in chain[1:]]
        tied = (level.get("ilvl") for level in scheme.iter("lvl") if value(level, "pStyle") in styles[:1])
        depth = int(
            value(paragraph, "pPr/numPr/ilvl") or next(tied, None) or _first(chain, "pPr/numPr/ilvl") or 0
        )
        levels = {int(level.get("ilvl", 0)): level for level in (*scheme.iter("lvl"), *entry.iter("lvl"))}
        if depth not in levels:
            return ""
        counts = self._count(entry, self._counts[scheme], levels, depth)
        if value(levels[depth], "numFmt") == "bullet":
            return "•"

        def part(match: re.Match[str]) -> str:
            shown = int(match[1]) - 1
            legal = levels[depth].find("isLgl") is not None or shown not in levels
            return numeral(counts.get(shown, 0), None if legal else value(levels[shown], ".//numFmt"))

        return re.sub(r"%(\d)", part, value(levels[depth], "lvlText") or "")

    def _count(
        self, entry: Element, counts: dict[int, int], levels: dict[int, Element], depth: int
    ) -> dict[int, int]:
        # Lists of one scheme share their counters, unless a list says that it starts again.
        restart = value(entry, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (entry, depth) not in self._restarted:
            self._restarted.add((entry, depth))
            counts.pop(depth, None)
        for number, level in levels.items():
            start = int(value(level, "start") or 0)
            if number < depth:
                counts.setdefault(number, start)
            elif number == depth:
                counts[number] = counts[number] + 1 if number in counts else int(restart or start)
            elif depth < int(value(level, "lvlRestart") or number):
                counts.pop(number, None)
        return counts

    def _scheme(self, entry: Element) -> Element | None:
        scheme = self._schemes.get(value(entry, "abstractNumId"))
        if scheme is not None and (link := value(scheme, "numStyleLink")):
            return next(
                (other for other in self._schemes.values() if value(other, "styleLink") == link), None
            )
        return scheme

    def _styles_of(self, paragraph: Element) -> Iterator[Element]:
        name, seen = value(paragraph, "pPr/pStyle"), set()
        while name and name in self._styles and name not in seen:
            seen.add(name)
            yield self._styles[name]
            name = value(self._styles[name], "basedOn")


def value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val")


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
        return _chinese(number, "零一二三四五六七八九", "十百千")
    if style in ("chineseLegalSimplified", "ideographLegalTraditional"):
        return _chinese(number, "零壹贰叁肆伍陆柒捌玖", "拾佰仟")
    series = _SERIES.get(style, "")
    return series[number - 1] if number <= len(series) else str(number).zfill(2 * (style == "decimalZero"))


def _first(elements: list[Element], path: str) -> str | None:
    return next(filter(None, (value(element, path) for element in elements)), None)


def _roman(number: int) -> str:
    text = ""
    for worth, letters in _ROMAN:
        times, number = divmod(number, worth)
        text += letters * times
    return text


def _chinese(number: int, digits: str, units: str) -> str:
    places = zip(reversed(str(number)), ["", *units], strict=False)
    text = "".join([digits[int(digit)] + unit if digit != "0" else "零" for digit, unit in places][::-1])
    return re.sub("^一十", "十", re.sub("零+", "零", text).rstrip("零"))
