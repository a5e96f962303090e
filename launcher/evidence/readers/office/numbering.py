"""The clause numbers that Word shows but does not store."""

import re
from collections import defaultdict
from xml.etree.ElementTree import Element

from launcher.evidence.readers.numerals import numeral
from launcher.evidence.readers.office.package import value
from launcher.evidence.readers.office.word_styles import Styles


class Numbering:
    """Counts paragraphs in reading order. The elements have lost their XML namespaces."""

    def __init__(self, numbering: Element, styles: Styles) -> None:
        self._styles = styles
        self._schemes = {scheme.get("abstractNumId"): scheme for scheme in numbering.iter("abstractNum")}
        self._lists = {entry.get("numId"): entry for entry in numbering.iter("num")}
        self._counts: defaultdict[Element, dict[int, int]] = defaultdict(dict)
        self._restarted: set[tuple[Element, int]] = set()

    def label(self, paragraph: Element) -> str:
        """Count this paragraph, and return its number as shown: "3.2", "(a)", "第三条"; or ""."""
        chain = [paragraph, *self._styles.chain(value(paragraph, "pPr/pStyle"))]
        entry = self._lists.get(_first(chain, "pPr/numPr/numId"))
        if entry is None or (scheme := self._scheme(entry)) is None:
            return ""
        depth = _depth(chain, scheme)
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


def _depth(chain: list[Element], scheme: Element) -> int:
    """The paragraph's own level, or that which is tied to its style, or that which its styles give."""
    paragraph, *styles = chain
    if own := value(paragraph, "pPr/numPr/ilvl"):
        return int(own)
    for level in scheme.iter("lvl"):
        if styles and value(level, "pStyle") == styles[0].get("styleId"):
            return int(level.get("ilvl", 0))
    return int(_first(styles, "pPr/numPr/ilvl") or 0)


def _first(elements: list[Element], path: str) -> str | None:
    return next(filter(None, (value(element, path) for element in elements)), None)
