"""Keep a folder at exactly one commit plus its supplies, redoing only what was disturbed."""

import json
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from launcher.repo.files import behind_link, lineage, owner, prune, remove, status, write_whole
from launcher.worktrees.dependencies.supply import Supply
from launcher.worktrees.inventory import Inventory
from launcher.worktrees.switch import Step

MADE_BY_SETUP = "setup"
"""The version of a supply that the `setup` command made."""

_MANIFEST = re.compile(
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
    supplies: dict[str, str] = field(default_factory=dict)
    """The version of each, by path."""
    setup: str | None = None
    """The command whose products are among the supplies."""
    inventory: Inventory = field(default_factory=Inventory)

    @classmethod
    def read(cls, path: Path) -> "Contents | None":
        try:
            fields = json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return cls(**fields | {"inventory": Inventory(**fields["inventory"])})

    def write(self, path: Path) -> None:
        write_whole(path, json.dumps(vars(self) | {"inventory": vars(self.inventory)}).encode())

    def can_take(self, steps: Iterable[Step]) -> bool:
        """Whether changing just these files gives what a new worktree would hold."""
        above_supplies = {each for path in self.supplies for each in lineage(path)}
        return not any(
            step.is_submodule
            or step.path.endswith(".gitattributes")
            or step.path in above_supplies
            or owner(step.path, self.supplies)
            or (self.setup and _MANIFEST.search(step.path))
            for step in steps
        )

    def sweep(self, root: Path, wanted: Collection[Supply]) -> bool:
        """Remove what is new, damaged or out of date. False if that would cost a product of `setup`."""
        drift = self.inventory.drift(root)
        versions = {supply.path: supply.version for supply in wanted}
        stale = {
            path for path, has in self.supplies.items() if has not in (MADE_BY_SETUP, versions.get(path))
        }
        stale |= {supply for path in drift.damaged if (supply := owner(path, self.supplies))}
        if any(self.supplies[path] == MADE_BY_SETUP for path in stale):
            return False
        # New entries go first: one may be a link, standing in for a folder that held the others.
        for path in (*drift.added, *drift.damaged, *stale):
            remove(root / path)
        for path in stale:
            del self.supplies[path]
        prune(root, (path for path in (*stale, *drift.entered) if not owner(path, self.supplies)))
        self.inventory.forget(stale)
        return True

    def supply(self, root: Path, wanted: Iterable[Supply]) -> None:
        """Place what is missing, but never over the commit's own files, nor through one of its links."""
        for supply in wanted:
            if owner(supply.path, self.supplies) or behind_link(root, supply.path):
                continue
            target = root / supply.path
            if status(target) and supply.path not in self.submodules:
                continue
            target.parent.mkdir(parents=True, exist_ok=True)
            supply.place(target)
            self.supplies[supply.path] = supply.version
