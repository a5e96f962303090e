"""Find a script in bin/ that starts the client by itself, and so goes around the protocol."""

import re
from collections.abc import Iterator, Mapping
from pathlib import PurePosixPath

from launcher.repo.trees import Tree
from launcher.rules.catalog import LEADS
from launcher.rules.files import Problem, line_at, loose_text

_LARGEST_SCRIPT = 200_000
_COMMENT = re.compile(r"(?m)(^|[ \t])(#|//[ \t]).*")
_COMMAND = re.compile(r"(?:.*\\\n)*.+")
_CLIENT = re.compile(r"(?<![\w.])claude(?:-code)?(?![\w/.-])|\$\{?\w*CLAUDE(?:_BIN|_PATH|_CMD)?\b")
_THROUGH_LAUNCH = re.compile(
    r"\blaunch(er)?\b.*\b(coordinator|manager|session)\b|/(coordinator|manager)[\"' ]"
)
_APPENDS = re.compile(r"--append-system-prompt(-file)?\b")
_REPLACES = re.compile(r"--(system-prompt(-file)?|agents?)(?![\w-])")


def read(tree: Tree) -> dict[str, str]:
    files = tree.read((path for path in tree.under("bin") if not path.endswith(".md")), _LARGEST_SCRIPT)
    return {path: loose_text(content) for path, content in files.items() if b"\0" not in content}


def own_prompts(scripts: Mapping[str, str]) -> Iterator[Problem]:
    for path, text in scripts.items():
        code = _COMMENT.sub("", text)
        lead = _lead_named_by(path)
        if found := _prompt_flag(code):
            cause = f"starts the client with a prompt of its own (`{found[0]}`)"
        elif lead and not _THROUGH_LAUNCH.search(code) and (found := _CLIENT.search(code)):
            cause = "starts the client directly"
        else:
            continue
        fix = (
            f'Run `launch {lead} "$@"`' if lead else "Make that prompt a role, and run `launch session ROLE`"
        )
        yield Problem(
            path,
            line_at(code, found.start()),
            f"this script {cause}, so an edit of the protocol would not reach it. {fix} instead.",
        )


def _lead_named_by(path: str) -> str | None:
    words = re.split(r"[\W_]", PurePosixPath(path).name)
    return next((name for name in LEADS if name in words), None)


def _prompt_flag(code: str) -> re.Match[str] | None:
    # Other programs have a `--system-prompt` or an `--agent` too.
    if _CLIENT.search(code) and (replaces := _REPLACES.search(code)):
        return replaces
    # launch merges an appended prompt with the protocol, so passing one through it is sound.
    for command in _COMMAND.finditer(code):
        appends = _APPENDS.search(code, *command.span())
        if appends and not _runs_launch(command[0]):
            return appends
    return None


def _runs_launch(command: str) -> bool:
    """The name that comes first is the program: the other may be a word in its prompt."""
    launch, client = _THROUGH_LAUNCH.search(command), _CLIENT.search(command)
    return launch is not None and (client is None or launch.start() < client.start())
