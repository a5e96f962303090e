"""Keep a hidden file hidden while its owner replaces it.

Linux drops a mount whose file is renamed over, and every running client replaces ~/.claude.json in that
way. So the file's whole folder is hidden instead, and the folder's other entries are shown again.
"""

import os
import shlex
from dataclasses import replace
from pathlib import Path

from launcher.sandbox.policy import Mode, Policy

_MOST_ENTRIES = 1000  # bubblewrap takes 9,000 arguments


def steady(policy: Policy) -> Policy:
    home, listed = Path.home().resolve(), {path for path, _ in policy.paths}
    files = (path for path in policy.having(Mode.HIDDEN) if path.is_file() and path.is_relative_to(home))
    folders = [
        folder
        for folder in {home, *(file.parent for file in files)}
        if folder != folder.parent
        and os.access(folder, os.R_OK)
        and listed.isdisjoint([folder, *folder.parents])
    ]
    entries = [entry for folder in folders for entry in _entries(folder)]
    rebuilt = Policy.of(
        readable=[*policy.having(Mode.READABLE), *(entry for entry in entries if not entry.is_symlink())],
        writable=policy.having(Mode.WRITABLE),
        read_only=policy.having(Mode.READ_ONLY),
        empty=policy.having(Mode.EMPTY),
        hidden=[*policy.having(Mode.HIDDEN), *folders],
    )
    links = tuple((entry, os.readlink(entry)) for entry in entries if entry.is_symlink())
    return replace(rebuilt, rebuilt=tuple(folders), links=links)


def finishing(policy: Policy) -> str:
    """Shell code for inside the client's sandbox, which drops links and leaves a hidden folder writable."""
    if not (folders := list(map(str, policy.rebuilt))):
        return ""
    links = (["ln", "-s", "--", target, str(link)] for link, target in policy.links)
    commands = [["mkdir", "-p", *folders], *links, ["chmod", "a-w", *folders]]
    return "".join(f"{shlex.join(command)} 2>/dev/null\n" for command in commands)


def _entries(folder: Path) -> list[Path]:
    entries = [entry for entry in folder.iterdir() if not entry.match(".claude.json*")]  # drafts and locks
    return sorted(entries, key=lambda entry: (not os.path.isdir(entry), entry.name))[:_MOST_ENTRIES]
