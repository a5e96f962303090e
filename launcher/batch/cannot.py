"""Find `CANNOT:` in a report. It is the one thing in a report that counts, since it claims no success."""

import re

_CODE = re.compile(r"^ *(```|~~~).*?(^ *\1|\Z)", re.MULTILINE | re.DOTALL)
_EMPHASIS = re.compile(r"[*_`]")
_LABEL = r"(?i:(?:status|result|report|outcome|verdict|answer|final report)\s*[:：—–-]\s*)?"
_NOT_DENIED = r"(?!\s*(?i:none|nothing|n/a)[\s.]*$)"
# The opening line may be a heading, a quotation or a sentence. Further down, only the marker itself counts:
# there a list item such as "- CANNOT: test on Windows" is a caveat.
_OPENING = re.compile(rf"^\W*{_LABEL}(?P<said>(?:CANNOT\b(?![:：])|(?i:cannot)\s*[:：]{_NOT_DENIED}).*)")
_MARKER = re.compile(rf"(?:^[#\s]*{_LABEL}|[.!?。]\s+)(?P<said>CANNOT\s*(?:[:：]{_NOT_DENIED}|[—–-]\s|$).*)")


def refusal_in(report: str) -> str | None:
    """The line in which a session says that its task cannot be done."""
    plain = _CODE.sub("", report).strip() or report.strip("`~\n ")
    lines = [line.strip() for line in plain.splitlines() if line.strip()]
    for number, line in enumerate(lines):
        bare = _EMPHASIS.sub("", line)
        found = _MARKER.search(bare)
        if number == 0:
            found = _OPENING.match(bare) or found
        if found:
            return _with_reason(line, found["said"], lines[number + 1 :])
    return None


def _with_reason(line: str, said: str, following: list[str]) -> str:
    if following and len(said.rstrip(":： ")) == len("CANNOT"):
        return f"CANNOT: {following[0]}"
    return line if line.startswith("CANNOT:") else said
