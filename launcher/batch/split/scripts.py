"""Tell a script that gives a check's verdict from one that the check merely runs and then judges."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace

from launcher.batch.split.shell import Call

SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}
PRELOAD_OPTIONS = ("-r", "--require", "--import", "--loader", "--file", "--test-reporter")

_INTERPRETER = re.compile(r"python[\d.]*|pypy3?|node|tsx|ts-node|ruby|perl|php|lua|bats|coverage")
_CHECK_NAME = re.compile(r"(^|[\W_])(run)?(tests?|checks?|verify|validate|lint|ci|smoke|assert)([\W_]|$)")
_BUILD_NAME = re.compile(r"(^|[\W_])(pre|re|code)?(build|gen|compile|bundle|setup|install|migrate|configure)")
_OWN_FOLDER = re.compile(r'\$\(dirname (-- )?"?\$\{?(0|BASH_SOURCE(\[0\])?)\}?"?\)|\$\{0%/\*\}')


def is_named_as_check(name: str) -> bool:
    return bool(_CHECK_NAME.search(posixpath.basename(name).lower()))


def is_named_as_build(name: str) -> bool:
    return bool(_BUILD_NAME.search(name.lower()))


def is_verdict(call: Call, later: Sequence[Call]) -> bool:
    """Whether a call is itself a check, rather than a step whose effect a later one judges."""
    if not later:
        return True
    if call.redirected or is_named_as_build(" ".join(call.words[:3])):
        return False
    return script_of(call) is None or all(script_of(each) for each in later)


def script_of(call: Call) -> str | None:
    """The file that a call runs, as the call names it."""
    is_interpreted = bool(_INTERPRETER.fullmatch(call.program))
    if is_interpreted and {"-c", "-e", "-p", "-m", "--eval"}.intersection(call.words[1:2]):
        return None
    if is_interpreted or call.program in (*SHELLS, ".", "source"):
        option_values = call.values("-o", "-eo", "-euo", "-W", "-X", *PRELOAD_OPTIONS)
        return next((word for word in call.operands if word not in ("run", *option_values)), None)
    return call.words[0] if "/" in call.words[0] else None


def module_call(call: Call) -> Call | None:
    """The `pytest -q` of `python -m pytest -q`."""
    if not _INTERPRETER.fullmatch(call.program) or "-m" not in call.words[:-1]:
        return None
    option = call.words.index("-m")
    if any("." in word for word in call.words[1:option] if not word.startswith("-")):
        return None  # an option of some script
    return replace(call, words=call.words[option + 1 :])


def shell_source(call: Call, path: str, content: str) -> str:
    """The text of the script that a call runs, with its own folder filled in. Empty if no shell reads it."""
    has_other_shebang = content.startswith("#!") and not re.match(r".*sh\b", content)
    if has_other_shebang or _INTERPRETER.fullmatch(call.program):
        return ""
    return _OWN_FOLDER.sub(lambda _: posixpath.join("/", posixpath.dirname(path), "."), content)


def hands_over(call: Call) -> bool:
    """Whether a script's last call runs another script with no arguments of its own, as a wrapper does."""
    script = script_of(call)
    return script is not None and set(call.operands) <= {script, "$@"}
