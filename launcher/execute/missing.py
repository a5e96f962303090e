"""Tell from a failed check's output that it needs a program which is not installed."""

import re

from launcher.execute.output import Output

_NOT_FOUND = 127  # the shell's exit code
_LAST_LINES = 12  # room for what make or npm says after the shell

_COMPLAINTS = (
    r"(?P<speaker>\S+): (?:(?:line )?\d+: )?(?:exec: )?(?P<name>[^\s:]+): (?:command )?not found",
    r"(?P<speaker>zsh)(?::\d+)?: command not found: (?P<name>\S+)",
    r"(?P<speaker>g?make)(?:\[\d+\])?: (?P<name>[^\s:]+): (?:No such file or directory|Command not found)",
    r"(?:\S*/)?(?P<speaker>env|xargs): ['‘]?(?P<name>[^\s:'’]+)['’]?: No such file or directory",
    r"(?P<speaker>timeout): failed to run command ['‘](?P<name>[^\s'’]+)['’]: No such file or directory",
    r"(?P<speaker>\S*sh): (?:line \d+: )?(?P<name>/\S+): No such file or directory",
)
_LAUNCHERS = re.compile(r"(\S*/)?((ba|da|z|k)?sh|g?make|env|xargs|timeout)")
_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/opt/")

_PYTHON_TOOLS = "pytest|nose2|tox|nox|coverage|mypy|pyright|ruff|flake8|pylint|black|isort|pre_commit"
_CARGO_TOOLS = "nextest|clippy|fmt|miri|insta|tarpaulin|llvm-cov|deny|audit|hack"
_WELL_KNOWN = re.compile(
    rf"{_PYTHON_TOOLS}|python[\d.]*|uv|poetry|node|npm|npx|yarn|pnpm|bun|deno|jest|vitest|mocha|tsc|eslint"
    r"|cargo|rustc|go|java|javac|mvn|gradle|ruby|bundle|php|dotnet|make|cmake|just|gcc|g\+\+|clang|shellcheck"
)
_NO_MODULE = re.compile(rf"\S*python[\d.]*: No module named '?({_PYTHON_TOOLS})'?")
_NO_SUBCOMMAND = re.compile(
    rf"error: (?:no such (?:sub)?command: `|'cargo-)({_CARGO_TOOLS})(?:`|' is not installed.*)"
)


def missing_program(command: str, exit_code: int, output: str) -> str | None:
    """The program's name. Never a file, module or function that a worker could add to the repository."""
    if exit_code == 0:
        return None
    lines = [line.rstrip() for line in output.rstrip().splitlines()[-_LAST_LINES:]]
    shell_gave_up = exit_code == _NOT_FOUND or any(
        re.match(r"g?make.*Error 127$", line) for line in lines[-3:]
    )
    for index, line in reversed(list(enumerate(lines))):
        # A runner that reports after the complaint was running, and one of its tests printed it.
        if _reports_tests(lines[index:]):
            return None
        if module := _NO_MODULE.fullmatch(line):
            return module[1]
        if subcommand := _NO_SUBCOMMAND.fullmatch(line):
            return f"cargo-{subcommand[1]}"
        for complaint in filter(None, (re.fullmatch(pattern, line) for pattern in _COMPLAINTS)):
            name = complaint["name"]
            is_needed = shell_gave_up or _calls(command, name)
            if is_needed and _must_be_installed(name, complaint["speaker"], command):
                return name
    return None


def _reports_tests(lines: list[str]) -> bool:
    output = Output()
    output.add("\n".join(lines).encode(errors="replace"))
    return output.count() is not None


def _calls(command: str, name: str) -> bool:
    return bool(re.search(rf"(^|[;&|(`\n])\s*{re.escape(name)}(\s|$|[;&|)`])", command))


def _must_be_installed(name: str, speaker: str, command: str) -> bool:
    if "/" in name:
        return name.startswith(_SYSTEM_FOLDERS)
    if _WELL_KNOWN.fullmatch(name):
        return True
    # In a script of the repository, an unknown word may be the very fault that the unit is to mend.
    may_define_it = re.search(r"\bPATH=|(^|[;&|('\"])\s*(\.|source)\s", command)
    return bool(_LAUNCHERS.fullmatch(speaker)) and not may_define_it and not name.endswith((".sh", ".py"))
