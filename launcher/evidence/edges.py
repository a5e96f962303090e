"""Where a quote may begin and end: not inside a word or number, and not beside its own negation."""

import re

from launcher.evidence.document import Document
from launcher.evidence.folding import LETTER, NOTE_MARK, PLAIN, RAISED, SOFT_HYPHEN, WORD
from launcher.evidence.verdicts import Reason

_REACH = 160
_LONGEST_PART = 20
_WRAP = r" *(?:\n *)?"  # a blank line ends a paragraph, and so a word
_NUMERAL = "[〇零一二两兩三四五六七八九十廿卅百千万萬亿億壹贰貳叁參肆伍陆陸柒捌玖拾佰仟]"
_FIGURE = rf"(?:\d|{_NUMERAL})"
_HAN = r"[^\W\da-z_]"  # any letter that is not Latin
_MONEY = "[$€£¥₹]"
_AMOUNT = rf"{_MONEY}?\.?\d"
_SCALE = "(?:hundred|thousand|million|billion|trillion)"
_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_UNITS = "(?:one|two|three|four|five|six|seven|eight|nine)"
_SPELT = rf"(?:{_UNITS}|{_TENS}|ten|eleven|twelve|\w+teen)"

# Each row lists the parts of something that is read as one. An edge may not fall between two parts.
_NUMBERS = (
    (r"\d", r"[.,:/]|\^-?", r"\d"),
    (r"\d", rf"[-—~]{_WRAP}", _AMOUNT),
    (r"\d", rf"[\d{RAISED}⁻⁺¼-¾⅐-⅞]|<sup>|{_WRAP}[%‰‱]"),
    (r"(?<![\d.])\d{1,3}", "[， ]", r"\d{3}(?!\d)"),
    (r"\d", " ", r"\d/\d(?!\d)"),
    (rf"{_HAN}[\d.,]+", r"\n", rf"[\d.,]+{_HAN}"),
    (r"(?<![\w.)])\.", r"\d"),
    (r"-(?<!--)|\xad|(?<![—a-z])—|~(?<!~~)|[±<>≤≥≠≈]|[±<≤≥≠≈] |[^\n>] ?> |[<>!]= ?", _AMOUNT),
    (r"\b[a-z]{1,3}", r"\$\d"),
    (r"\d ?", "°", "[cf]"),
    (rf"\d(?: ?{_HAN}{{1,3}})?", "/", r"\w"),
    (rf"-{_MONEY}|{_MONEY}-", r"\d"),
    (rf"\({_MONEY}?", rf"(?:{_MONEY}\d+|\d+%|\d{{3}}|{_MONEY}?\d+[.,][\d.,]+%?)\)"),  # an accountant's minus
    (r"\b(?:minus|negative)", r"\s+", _AMOUNT),
    (rf"\d|\b(?:{_SPELT}|{_SCALE})", r"\s+", rf"{_SCALE}\b"),
    (r"\d", " ", r"(?:bn|mn|per ?cent)\b"),
    (rf"\b{_TENS}", r"\s+", rf"{_UNITS}\b"),
    (rf"\b{_SCALE}", r"\s+(?:and\s+)?", rf"{_SPELT}\b"),
    (_NUMERAL, _WRAP, rf"{_NUMERAL}(?!{_NUMERAL}*、)|[余多半]"),
    (_NUMERAL, _NUMERAL),
    (r"\d", _WRAP, "[百千万萬亿億余多]"),
    (r"\d[百千万萬亿億]", r"\d"),
    ("[负負第]", _WRAP, _FIGURE),
    (_FIGURE, rf"{_WRAP}分", rf"{_WRAP}之{_WRAP}", _FIGURE),
    (_NUMERAL, "[点點]", _NUMERAL),
    (rf"{_FIGURE}[条條]", "之", _NUMERAL),
)
_WORDS = (
    (WORD, WORD),
    (WORD, rf"(?:-|{SOFT_HYPHEN})(?: *\n\s*)?|_{{1,2}}", WORD),
    (LETTER, "/", LETTER),
    (f"{LETTER}n", "['’]", r"t\b"),
    (f"{LETTER}['’]", LETTER),
)
# What may not stand just before a quote, and how the quote then begins.
_OPENING = "[\"“‘'「《]?"
_NEGATIONS = (
    (
        rf"(?:\b(?:not|never|cannot|neither|nor|without|non)|n['’]t)\s+(?:(?:to|be)\s+)?{_OPENING}",
        rf"{_OPENING}\w",
    ),
    (rf"\bno{_WRAP}(?<=\s)|\bno\s+longer\s+", LETTER),
    (rf"(?:[不未无無非没沒勿毋莫]|[禁严嚴]\s*[止禁]|免\s*[于於予])\s*{_OPENING}", rf"{_OPENING}\w"),
    (
        rf"[不未无無没沒]\s*(?:[得能可应應予准许許须須需必是再会會宜有曾经經权權法]|[应應]\s*[当當]|可\s*以)\s*{_OPENING}",
        rf"{_OPENING}\w",
    ),
    (r"(?<![\w!])[!¬]", r"[\w(]"),
    ("!", "="),
)
_AUXILIARY = (
    r"\b(?:shall|should|will|would|may|might|must|can|could|is|are|was|were|do|does|did|has|have|had)"
)

_Rule = tuple[re.Pattern[str], re.Pattern[str], Reason]


def _rules(rows: tuple[tuple[str, ...], ...], reason: Reason) -> list[_Rule]:
    def joined(parts: tuple[str, ...]) -> str:
        return "".join(f"(?:{part})" for part in parts)

    return [
        (re.compile(joined(row[:cut]) + r"\Z"), re.compile(joined(row[cut:])), reason)
        for row in rows
        for cut in range(1, len(row))
    ]


_INSIDE = _rules(_NUMBERS, Reason.CUT_NUMBER) + _rules(_WORDS, Reason.CUT_WORD)
_AT_START = _INSIDE + _rules(_NEGATIONS, Reason.CUT_NEGATION)
_AT_END = _INSIDE + _rules(((_AUXILIARY, r"\s+(?:not|never|no longer)\b(?! only)"),), Reason.CUT_NEGATION)


def fault_at_edges(document: Document, start: int, end: int) -> Reason | None:
    """Why `text[start:end]` does not stand on its own; None if it does."""
    view, first = document.view_at(start)
    if fault := _fault(view.text, first, _AT_START):
        return fault
    view, last = document.view_at(end - 1)
    return _fault(view.text, last + 1, _AT_END)


def _fault(text: str, edge: int, rules: list[_Rule]) -> Reason | None:
    start = max(0, edge - _REACH)
    around = NOTE_MARK.sub(lambda mark: " " * len(mark[0]), text[start : edge + _REACH])
    before, after = _plain(around[: edge - start])[-_LONGEST_PART:], _plain(around[edge - start :])
    return next((why for left, right, why in rules if right.match(after) and left.search(before)), None)


def _plain(text: str) -> str:
    """Runs of spaces shrink, so that no indentation can push a neighbour out of reach."""
    return re.sub("  +", " ", text.translate(PLAIN)).lower()
