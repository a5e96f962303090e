"""Boxes to tick. An option whose box is empty is on the page, but not in force."""

import re

_TICKED, _EMPTY = "☒", "☐"
_EMPTY_BOX = re.compile(r"[☐□◻❏❐❑❒]|(?<=[-*] )\[ \]")
_BOX = re.compile(rf"{_EMPTY_BOX.pattern}|[☒☑⊠■▣√✓✔✗✘]|(?<=[-*] )\[[xX]\]")
_LINE_END = re.compile(r"\n(?![a-z])")  # a line that goes on in lower case was only wrapped
_SENTENCE_END = re.compile(r"[。；？?]\s*\w|[a-z]\.\s+[A-Z]")
_REACH = 300


def box_of(is_ticked: bool) -> str:
    return _TICKED if is_ticked else _EMPTY


def is_unticked(text: str, start: int, end: int) -> bool:
    """Whether a span has words of an option, but not the empty box that belongs to it."""
    before, after = text[max(0, start - _REACH) : start], text[end : end + _REACH]
    if not _EMPTY_BOX.search(before) and not _EMPTY_BOX.search(after):
        return False
    before, after = _LINE_END.split(before)[-1], _LINE_END.split(after)[0]
    quote = text[start:end]
    if _boxes_follow(before + quote + after):
        return _is_empty_after(quote, after)
    return _is_empty_before(before, quote)


def _is_empty_before(before: str, quote: str) -> bool:
    boxes = list(_BOX.finditer(before))
    if not boxes or _BOX.match(quote.lstrip("| ")):
        return False
    between = before[boxes[-1].end() :] + quote[0]
    return bool(_EMPTY_BOX.match(before, boxes[-1].start())) and not _SENTENCE_END.search(between)


def _is_empty_after(quote: str, after: str) -> bool:
    box = _BOX.search(after)
    if not box or _BOX.match(quote.rstrip("| ")[-1:]):
        return False
    between = quote[-2:] + after[: box.start()]
    return bool(_EMPTY_BOX.match(box[0])) and not _SENTENCE_END.search(between)


def _boxes_follow(line: str) -> bool:
    """As in "Yes ☐ No ☒", and not as in "☐ Yes ☒ No"."""
    line = line.strip("| .。")
    return bool(_BOX.fullmatch(line[-1:])) and not _BOX.match(line)
