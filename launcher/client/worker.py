"""The flags and settings of a worker's client."""

import shlex
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from launcher.client.deny_rules import rule_about
from launcher.client.options import Options
from launcher.rules import Role

_LEAN = ("Read", "Edit", "Write", "Bash")
SAFE_TOOLS = (*_LEAN, "Grep", "Glob", "NotebookEdit", "WebFetch", "WebSearch")

# The client would first take a snapshot of the user's shell, by running their start-up files unconfined
# in the worktree. Those may well load what they find there, as direnv does.
_SHELL = """\
#!/bin/sh
for command; do :; done
case $command in
  {prefix}*) exec {bash} --noprofile --norc -c "$command" ;;
  *SNAPSHOT_FILE*) exit 1 ;;
esac
exec {bash} "$@"
"""


def tools(role: Role) -> list[str]:
    return [tool for tool in (_LEAN if role.tools is None else SAFE_TOOLS) if role.may_use(tool)]


def may_use_skills(role: Role) -> bool:
    """A skill is know-how rather than a power, so a role need not list the tool."""
    return role.may_use("Bash") and "Skill" not in role.disallowed_tools


def unattended(role: Role, *, has_skills: bool) -> Options:
    """The role's tools, inside the worktree, with nobody to ask."""
    given = [*tools(role), "Skill"] if has_skills else tools(role)
    return Options(
        ("--tools", ",".join(given), "--permission-mode", "acceptEdits"),
        {"permissions": {"allow": [tool for tool in given if tool in ("Bash", "WebSearch", "Skill")]}},
        {
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": "1",
            "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
            "CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1",  # 1.7 kB, which `surroundings` replaces
        },
    )


def may_read(folders: Sequence[Path], hidden: Iterable[Path], deny: Iterable[str]) -> Options:
    """Let the file tools read these folders too, but for `hidden`, and hold them to the user's rules."""
    rules = [*deny, *(rule_about("Edit", path) for path in folders)]
    rules += [rule_about("Read", path) for path in hidden]
    return Options(
        settings={"permissions": {"additionalDirectories": list(map(str, folders)), "deny": rules}}
    )


def shell_through(prefix: Path, bash: str, tmp: Path) -> Options:
    """The client hands every command, shell hook and stdio server to `prefix`, as one argument."""
    shell = prefix.with_name("bash")  # the client goes by the name
    shell.write_text(_SHELL.format(prefix=shlex.quote(str(prefix)), bash=shlex.quote(bash)))
    shell.chmod(0o700)
    return Options(
        env={
            "CLAUDE_CODE_SHELL_PREFIX": str(prefix),
            "CLAUDE_CODE_SHELL": str(shell),
            "CLAUDE_CODE_TMPDIR": str(tmp),
            "TMPDIR": str(tmp),
            # The client's own git runs unconfined, and would obey the settings that a worker has written.
            "GIT_DIR": "/dev/null",
        }
    )


def project_variables(cwd: Path) -> dict[str, str]:
    """What the client would set for a command or a hook. The sandbox drops all that the client passes."""
    return {"CLAUDE_PROJECT_DIR": str(cwd), "GIT_EDITOR": "true"}


def surroundings(cwd: Path) -> str:
    return f"Primary working directory: {cwd}\nPlatform: {sys.platform}"


def briefed(parts: Iterable[str], file: Path) -> Options:
    file.write_text("\n\n".join(filter(None, parts)), encoding="utf-8", errors="replace")
    return Options(("--append-system-prompt-file", str(file)))
