"""A protocol: limits in its frontmatter, filled into the prose that sessions receive."""

import re
from dataclasses import asdict, dataclass

from launcher.errors import suggestion
from launcher.rules import frontmatter
from launcher.rules.files import Problem, decode, line_at, line_of

DISPATCH, REVIEW = "dispatch", "review"


@dataclass(frozen=True)
class Limits:
    manager_at: int = 3
    send_backs: int = 1
    manager_calls: int = 120
    solo_calls: int = 100
    report_lines: int = 15
    worker_calls: int = 200


@dataclass(frozen=True)
class Protocol:
    name: str
    path: str
    """From the repository's root; absolute for a packaged file."""
    version: str
    """The file's git blob id."""
    source: str
    text: str
    limits: Limits


_NAMES = tuple(asdict(Limits()))
_ANY_LIMIT = "|".join(_NAMES)
_PLACEHOLDER = re.compile(rf"\{{\{{ *({_ANY_LIMIT}) *\}}\}}")
# `${{ x }}` is left alone: it is GitHub's syntax, which a protocol may well quote.
_UNFILLED = re.compile(rf"(?<!\$)\{{\{{ *([\w.-]+) *\}}*|\{{ *({_ANY_LIMIT}) *\}}+")
_SETS_LIMIT = re.compile(rf"^({_ANY_LIMIT}) *: *\S+ *$", re.MULTILINE)
_CONFLICT = re.compile(r"^(<{7}|>{7})( |$)", re.MULTILINE)


def parse_protocol(name: str, path: str, content: bytes, version: str, defaults: Limits) -> Protocol:
    source = decode(path, content)
    if conflict := _CONFLICT.search(source):
        raise Problem(path, line_at(source, conflict.start()), "a merge conflict is unresolved. Resolve it.")
    document = frontmatter.split(source)
    if stray := _SETS_LIMIT.search(document.body):
        raise Problem(
            path,
            document.body_line + line_at(document.body, stray.start()) - 1,
            f"`{stray[1]}` is outside the frontmatter, so it sets nothing. Limits go between two "
            "`---` lines, the first of which is the file's first line.",
        )
    limits = _limits(path, document.header or "", defaults)
    without_comments = re.sub(r"(?s)<!--.*?(-->|\Z)", "", document.body)
    if not re.search(r"\w", without_comments):
        raise Problem(
            path, document.body_line, "the protocol is empty. Write its rules, or restore the file."
        )
    require_filled(path, document)
    return Protocol(name, path, version, source, fill(document.body, limits).strip(), limits)


def fill(text: str, limits: Limits) -> str:
    return _PLACEHOLDER.sub(lambda placeholder: str(getattr(limits, placeholder[1])), text)


def require_filled(path: str, document: frontmatter.Document) -> None:
    """Refuse a placeholder that would reach a model as it stands."""
    rest = _PLACEHOLDER.sub("", document.body)
    if left := _UNFILLED.search(rest):
        advice = suggestion(left[1] or left[2], ("{{" + name + "}}" for name in _NAMES))
        raise Problem(
            path,
            document.body_line + line_at(rest, left.start()) - 1,
            f"nothing fills the placeholder `{left[0].strip()}`.{advice or _known()}",
        )


def _limits(path: str, header: str, defaults: Limits) -> Limits:
    values = frontmatter.fields(path, header)
    for key, value in values.items():
        line = line_of(header, key) + 1
        least = 0 if key == "send_backs" else 1
        if key not in _NAMES:
            raise Problem(path, line, f"`{key}` is not a limit.{suggestion(key, _NAMES) or _known()}")
        if type(value) is not int or value < least:
            raise Problem(
                path, line, f"`{key}` must be a whole number, {least} or more. Write one in digits."
            )
        if len(re.findall(rf"(?m)^{key} *:", header)) > 1:
            raise Problem(path, line, f"`{key}` is set twice. Keep one.")
    return Limits(**asdict(defaults) | values)


def _known() -> str:
    return f" The limits are {', '.join(_NAMES)}."
