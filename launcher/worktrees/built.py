"""Find out what a check has built in a worktree, and from which files."""

from dataclasses import dataclass, field

from launcher.repo.files import owner, status
from launcher.repo.git import Git
from launcher.worktrees.build_output import is_worth_keeping
from launcher.worktrees.contents import Contents
from launcher.worktrees.saving import sort_new_entries
from launcher.worktrees.staleness import has_custom_rules, tracks_its_inputs, words_of_the_rules
from launcher.worktrees.switch import disturbed, steps_between


@dataclass
class Build:
    """The record of a kept build."""

    launcher: str
    base: str
    commit: str
    """The base, perhaps with the tests that a lead wrote for one unit."""
    given_tests: list[str]
    seen_at: str
    sources: dict[str, tuple[str, int]]
    """The version and the time of each file that was built."""
    outputs: dict[str, bool]
    """Each path in the worktree, and whether its tool tracks its inputs."""
    has_custom_rules: bool = False
    words_of_its_rules: list[str] = field(default_factory=list)


def find_build(git: Git, contents: Contents, launcher: str, base: str) -> Build:
    build = Build(launcher, base, contents.commit, [], contents.seen_at, {}, {})
    outputs = _outputs(git, contents)
    if not outputs or disturbed(git):  # then they were built from files that no commit holds
        return build
    build.outputs = {path: tracks_its_inputs(git.cwd, path) for path in outputs}
    build.has_custom_rules = has_custom_rules(git)
    build.given_tests = [step.path for step in steps_between(git, base, contents.commit)]
    for path, version in source_versions(git, contents).items():
        if found := status(git.cwd / path):
            build.sources[path] = version, found.st_mtime_ns
    build.words_of_its_rules = words_of_the_rules(git.cwd, build.sources)
    return build


def source_versions(git: Git, contents: Contents) -> dict[str, str]:
    """The version of each file that a build can read."""
    rows = (row.partition("\t") for row in git.fields("ls-files", "--stage", "-z"))
    sources = {path: version for version, _, path in rows}
    for path in contents.inventory.files:
        if holder := owner(path, contents.submodules):
            sources[path] = contents.submodules[holder]
    return {path: version for path, version in sources.items() if path not in contents.submodules}


def _outputs(git: Git, contents: Contents) -> list[str]:
    added = contents.inventory.drift(git.cwd).added
    new = sort_new_entries(git, [path for path in added if not owner(path, contents.extras)])
    return [path for path in new.ignored if is_worth_keeping(git.cwd, path)]
