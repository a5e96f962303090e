"""Where a quote may begin and end: not inside a word or number, and not beside its own negation."""

import re
from functools import cache

from launcher.evidence.cells import cuts_label, runs_out_of_table
from launcher.evidence.document import Document
from launcher.evidence.folding import (
    LETTER,
    NOTE_MARK,
    PLAIN,
    RAISED,
    SOFT_HYPHEN,
    WORD,
    WRAPPED_NUMBER,
    with_hard_breaks,
)
from launcher.evidence.rows import BAR
from launcher.evidence.ticks import is_unticked
from launcher.evidence.verdicts import Reason

_REACH = 160
_LONGEST_PART = 24
_WRAP = r" ?(?:\n ?)?"  # a blank line ends a paragraph, and so a word
_NUMERAL = "[〇○零一二两兩三四五六七八九十廿卅百千万萬亿億壹贰貳叁參肆伍陆陸柒捌玖拾佰仟]"
_FIGURE = rf"(?:\d|{_NUMERAL})"
_HAN = r"[^\W\da-z_]"  # any letter that is not Latin
_MONEY = "[$€£¥₹]"
_AMOUNT = rf"{_MONEY}?\.?\d"
_SCALE = "(?:hundred|thousand|million|billion|trillion|lakh|crore)"
_TENS = "(?:twen|thir|for|fif|six|seven|eigh|nine)ty"
_UNITS = "(?:one|two|three|four|five|six|seven|eight|nine)"
_SPELT = rf"(?:{_UNITS}|{_TENS}|ten|eleven|twelve|\w+teen)"
_SHARE = "(?:half|thirds?|quarters|(?:four|fif|ten)ths?)"

# Each row lists the parts of something that is read as one. An edge may not fall between two parts.
_NUMBERS = (
    (r"\d", r"[.,:/·'’]|\^-?|e[-+]", r"\d"),
    (r"\d", " ?[×x] ?", rf"10[{RAISED}⁻^]"),
    (r"\d", "[-—~]", _WRAP, _AMOUNT),
    (r"\d", rf"[\d{RAISED}⁻⁺¼-¾⅐-⅞]| [¼-¾⅐-⅞]|\^|<sup>"),
    (r"\d", _WRAP, "[%‰‱]"),
    (r"(?<![\d.])\d{1,3}", r"[， ]|\n(?=00)", r"\d{3}(?!\d)"),
    (r"(?<![\d.])\d{1,3}", ",", r"\n", r"\d{3}(?!\d)"),
    (r"\d", " ", r"\d/\d(?!\d)"),
    (r"(?<![\w.)])\.", r"\d"),
    (r"-(?<!--)|\xad|(?<![—a-z])—|~(?<!~~)|[>⁻]|[±<≤≥≦≧⩽⩾≠≈] ?|[^\n>] ?> |[<>!]= ?", _AMOUNT),
    (r"[=(] ?- ", _AMOUNT),
    (r"\b[a-z]{1,3}", r"\$\d"),
    (r"\d ?", "°", "[cf]"),
    (rf"\d(?: ?{_HAN}{{1,3}})?", "/", r"\w"),
    (rf"-{_MONEY}|{_MONEY}-|-(?<!\w-)(?:usd|eur|gbp|cny|rmb) ?", r"\d"),
    (rf"\({_MONEY}?", rf"(?:{_MONEY}\d+|\d+%|\d{{3}}|{_MONEY}?\d+[.,][\d.,]+%?)\)"),  # an accountant's minus
    (r"\b(?:minus|negative)", r"\s+", _AMOUNT),
    (rf"\d|\b(?:{_SPELT}|{_SCALE})", r"\s+", rf"(?:{_SCALE}|and a half)\b"),
    (rf"\b{_UNITS}", r"\s", rf"{_SHARE}\b(?! part)"),
    (r"\d", " ", r"(?:bn|mn|per ?cent)\b"),
    (rf"\b{_TENS}", rf"{_WRAP}(?<=\s)", rf"{_UNITS}\b"),
    (rf"\b{_SCALE}", r"\s+(?:and\s+)?", rf"{_SPELT}\b"),
    (_NUMERAL, _WRAP, rf"{_NUMERAL}(?!{_NUMERAL}*、)|[余餘多半几幾]"),
    (_NUMERAL, _NUMERAL),
    (r"\d", _WRAP, "[百千万萬亿億兆余餘多]"),
    (r"\d[百千万萬亿億]", r"\d"),
    ("[负負第]|零下", _WRAP, _FIGURE),
    ("(?<![总總人次天基分倍系指])[数數]|[几幾]", "[十百千万萬]"),
    (rf"{_FIGURE}(?:年|天|[个個]?月|小[时時])", "半"),
    (rf"{_NUMERAL}[元圆圓]", rf"{_NUMERAL}+[角分]"),
    (_FIGURE, rf"{_WRAP}分", rf"{_WRAP}之", _WRAP, _FIGURE),
    (_FIGURE, f"{_WRAP}[点點]", _WRAP, _FIGURE),
    (rf"{_FIGURE}[条條]", "之", _NUMERAL),
)
_WORDS = (
    (WORD, WORD),
    (WORD, f"[-{SOFT_HYPHEN}]", r"(?: *\n\s*)?", WORD),
    (WORD, "__?", WORD),
    (LETTER, "/", LETTER),
    (f"{LETTER}n", "['’`´]", r"t\b"),
    (r"\((?:un|non|in|dis)-?\)", LETTER),
    (f"{LETTER}['’]", LETTER),
)
# What may not stand just before a quote, and how the quote then begins.
_OPENING = "[\"“‘'「《(*_$]{0,2}"
_HELPER = "(?:to|be|been|yet|an?|the)"
_HELPER_ZH = "(?:[得能可应應予准许許须須需必是再会會宜有曾经經权權法当當以该該够夠要用允被]|擅自|[随隨任]意)"
_NEGATIONS = tuple(
    (rf"(?:{negation}){_OPENING}", rf"{_OPENING}\w")
    for negation in (
        r"(?:(?<![^\W_])(?:not|never|cannot|neither|nor|without|non-?|unable|none of|no longer)|n['’]t)"
        rf"[*_]{{0,2}}\s+(?:{_HELPER}\s+){{0,2}}",
        rf"\bno(?!(?<=:\sno)\n){_WRAP}(?<=\s)",  # at the end of a line, "Insured: no" is a whole answer
        rf"(?:[不未无無非没沒勿毋莫](?!(?<=:.)\n|(?<=: .)\n)\s*(?:{_HELPER_ZH}\s*){{0,3}}"
        r"|(?:[禁严嚴]\s*[止禁]|免\s*[于於予]?|拒\s*[绝絕]|[难難]\s*以)\s*)",
    )
)
_OPERATORS = ((r"(?<![\w!])[!¬]", r"[\w(]"), ("!", "="))
# How a quote may not end, and what then follows it.
_NEGATED = (
    r"\b(?:shall|should|will|would|may|might|must|can|could|need|is|are|was|were|do|does|did|has|have|had)",
    r"\s+(?:not|never|neither|no longer|in no|under no)\b(?! only)",
)
_BETWEEN_SENTENCES = re.compile(r"(?<=[。；])|(?<=[。；]\s)|(?<=[。；.]\n\n)|(?<=[a-z]\.\s)|(?<=[a-z]\.)\s")
_COLUMN_GAP = re.compile(r"(?<=\d)(?:\t| {3})[ \t]*(?=\d)")

_Rule = tuple[re.Pattern[str], re.Pattern[str], Reason]


def fault_at_edges(document: Document, start: int, end: int) -> Reason | None:
    """Why `text[start:end]` does not stand on its own; None if it does."""
    if document.is_struck(start, end):
        return Reason.STRUCK_OUT
    if is_unticked(document.text, start, end):
        return Reason.UNTICKED
    if cuts_label(document, start, end) or runs_out_of_table(document, start, end):
        return Reason.CUT_CELL
    view, first = document.view_at(start)
    if fault := _fault(view.text, first, is_start=True):
        return fault
    view, last = document.view_at(end - 1)
    return _fault(view.text, last + 1, is_start=False)


def _fault(text: str, edge: int, is_start: bool) -> Reason | None:
    if _BETWEEN_SENTENCES.match(text, edge):  # as most edges are, and no rule reaches across one
        return None
    start = max(0, edge - _REACH)
    around = NOTE_MARK.sub(lambda mark: " " * len(mark[0]), with_hard_breaks(text, start, edge + _REACH))
    around = WRAPPED_NUMBER.sub(_unwrapped, around).replace(" − ", "  −")  # a true minus, set loosely
    around = _COLUMN_GAP.sub(lambda gap: BAR * len(gap[0]), around)
    before, after = _plain(around[: edge - start])[-_LONGEST_PART:], _plain(around[edge - start :])
    return next(
        (why for left, right, why in _rules(is_start) if right.match(after) and left.search(before)), None
    )


def _unwrapped(number: re.Match[str]) -> str:
    """With zero-width spaces for its line break, so that offsets hold."""
    return number[1] + "\u200b" * (len(number[0]) - len(number[1]))


def _plain(text: str) -> str:
    """Runs of spaces shrink, so that no indentation can push a neighbour out of reach."""
    return re.sub("  +", " ", text.translate(PLAIN)).lower()


@cache
def _rules(is_start: bool) -> list[_Rule]:
    """Each way to cut each row in two."""

    def joined(parts: tuple[str, ...]) -> str:
        return "".join(f"(?:{part})" for part in parts)

    negations = (*_NEGATIONS, *_OPERATORS) if is_start else (_NEGATED,)
    kinds = {Reason.CUT_NUMBER: _NUMBERS, Reason.CUT_WORD: _WORDS, Reason.CUT_NEGATION: negations}
    return [
        (re.compile(joined(row[:cut]) + r"\Z"), re.compile(joined(row[cut:])), reason)
        for reason, rows in kinds.items()
        for row in rows
        for cut in range(1, len(row))
    ]
