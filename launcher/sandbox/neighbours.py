"""Make `../shared` lead from a worktree to where it leads from the checkout."""

import os
from pathlib import Path

from launcher.places import cache_home
from launcher.repo.files import behind_link, is_folder
from launcher.sandbox.policy import Policy
from launcher.worktrees.layout import Layout


def link_neighbours(policy: Policy, layout: Layout) -> dict[Path, str]:
    """Returns the links and their targets. Those that belong in the worktree's slot are made on disk too."""
    checkout = policy.repo.root
    opened = {*policy.readable, *policy.writable, *policy.sources()}
    if checkout.parent in opened:
        opened |= set(checkout.parent.glob("[!.]*"))
    links: dict[Path, str] = {}
    for path in sorted(opened):
        way = Path(os.path.relpath(path, checkout))
        link = Path(os.path.normpath(layout.worktree / way))
        if ".." not in way.parts or not links.keys().isdisjoint(link.parents):
            continue
        if layout.slot in link.parents:
            if _make_link(layout, link, path):
                links[link] = str(path)
        elif cache_home() in link.parents and link not in layout.worktree.parents:
            links[link] = str(path)
    return links


def _make_link(layout: Layout, link: Path, target: Path) -> bool:
    is_ours = any(map(link.is_relative_to, (layout.worktree, layout.records)))
    if is_ours or is_folder(link) or behind_link(layout.slot, str(link.relative_to(layout.slot))):
        return False
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(target)
    return True
