"""Keep a folder at exactly one commit plus its extras, redoing only what was disturbed."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from launcher.repo.files import behind_link, lineage, owner, prune, remove, status
from launcher.worktrees.extras import Extra
from launcher.worktrees.inventory import Inventory
from launcher.worktrees.switch import Step

MADE_BY_SETUP = "setup"
"""The version of an extra that the `setup` command made."""

MANIFEST = re.compile(
    r"""(^|/)(
        .*[.-]lock(b|file|\.json|\.yaml|\.toml)? | (requirements|constraints)([^/]*|/.*)\.(txt|in)
        | launch\.toml | pyproject\.toml | setup\.(py|cfg) | Pipfile | environment\.ya?ml | \.python-version
        | package\.json | npm-shrinkwrap\.json | pnpm-workspace\.yaml | \.npmrc | \.yarnrc\.yml
        | Cargo\.toml | go\.(mod|sum) | Gemfile | composer\.json | mix\.exs | pom\.xml
        | .*\.(gemspec|csproj|gradle|gradle\.kts)
    )$""",
    re.VERBOSE,
)


@dataclass
class Contents:
    """What a worktree held after its last reset."""

    commit: str
    submodules: dict[str, str]
    extras: dict[str, str] = field(default_factory=dict)
    """The version of each, by path."""
    setup: str | None = None
    """The command whose products are among the extras."""
    seen_at: str = ""
    """The path that its links and scripts were made for."""
    is_new: bool = False
    """It has not been reset since all its files were written."""
    stored_with_crlf: list[str] = field(default_factory=list)
    """Files that git calls changed, because they were stored before .gitattributes came."""
    inventory: Inventory = field(default_factory=Inventory)

    def can_take(self, steps: Iterable[Step]) -> bool:
        """Whether changing just these files gives what a new worktree would hold."""
        above_extras = {each for path in self.extras for each in lineage(path)}
        return not any(
            step.is_submodule
            or step.path.endswith(".gitattributes")
            or step.path in above_extras
            or owner(step.path, self.extras)
            or (self.setup and MANIFEST.search(step.path))
            for step in steps
        )

    def sweep(self, root: Path, wanted: Collection[Extra]) -> bool:
        """Remove what is new, damaged or out of date. False if that would cost a product of `setup`."""
        drift = self.inventory.drift(root)
        versions = {extra.path: extra.version for extra in wanted}
        stale = {path for path, has in self.extras.items() if has not in (MADE_BY_SETUP, versions.get(path))}
        stale |= {extra for path in drift.damaged if (extra := owner(path, self.extras))}
        if any(self.extras[path] == MADE_BY_SETUP for path in stale):
            return False
        # New entries go first: one may be a link, standing in for a folder that held the others.
        for path in (*drift.added, *drift.damaged, *stale):
            remove(root / path)
        for path in stale:
            del self.extras[path]
        prune(root, (path for path in (*stale, *drift.entered) if not owner(path, self.extras)))
        self.inventory.forget(stale)
        return True

    def add(self, root: Path, wanted: Iterable[Extra]) -> None:
        """Place what is missing, but never over the commit's own files, nor through one of its links."""
        for extra in wanted:
            if owner(extra.path, self.extras) or behind_link(root, extra.path):
                continue
            target = root / extra.path
            if status(target) and extra.path not in self.submodules:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            extra.place(target)
            self.extras[extra.path] = extra.version
