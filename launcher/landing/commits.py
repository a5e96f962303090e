"""Make a result's commits again in the user's name. No ref moves here, so a failure leaves no trace."""

import os
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from launcher.landing.result import Patch, Refusal, trees_of
from launcher.repo.commits import empty_tree, merge, write_commit
from launcher.repo.git import Git, GitError, Repo, configured_hooks
from launcher.wording import tail


@dataclass(frozen=True)
class Commits:
    tip: str
    count: int


def has_identity(repo: Repo) -> bool:
    # Without useConfigOnly, git makes up an address from the host's name.
    git = Git(repo.root).configured("user.useConfigOnly=true")
    return all(git.run("var", who, ok=(0, 128)) for who in ("GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"))


def commit_as_user(
    repo: Repo, parent: str | None, patches: Sequence[Patch], goal: str, message: str | None
) -> Commits:
    """A commit for each patch, the last of which holds the tree `goal`. With a `message`, just one."""
    steps = [(goal, message)] if message else _replay(repo, patches, parent or empty_tree(repo), goal)
    sign = repo.git("config", "--type=bool", "--default=false", "commit.gpgSign") == "true"
    if _may_have_hook(repo):
        steps = [(tree, _approved(repo, text)) for tree, text in steps]
    try:
        for tree, text in steps:
            parent = write_commit(Git(repo.root, terminal=True), tree, parent, text, sign=sign)
    except GitError as error:
        advice = "Check that `git commit` works here (signing too), then land again."
        raise Refusal(str(error), advice) from error
    assert parent
    return Commits(parent, len(steps))


def _replay(repo: Repo, patches: Sequence[Patch], onto: str, goal: str) -> list[tuple[str, str]]:
    """The tree and message of each commit to make."""
    trees = trees_of(repo, {onto, *(patch.old for patch in patches), *(patch.new for patch in patches)})
    steps: list[tuple[str, str]] = []
    held: list[Patch] = []
    tree = trees[onto]
    for number, patch in enumerate(patches, 1):
        held.append(patch)
        if number == len(patches):
            following = goal
        elif trees[held[0].old] == tree:
            following = trees[patch.new]
        else:
            merged = merge(repo, held[0].old, tree, patch.new)
            if merged.conflicts:
                continue  # a later commit takes the conflict back: fold this one into it
            following = merged.tree
        if following != tree:
            steps.append((following, "\n".join(each.message for each in held)))
        tree, held = following, []
    return steps


def _may_have_hook(repo: Repo) -> bool:
    """Asked once, because starting `git hook run` costs as much as making a commit."""
    path = repo.query("rev-parse", "--git-path", "hooks/commit-msg") or b""
    return (repo.root / os.fsdecode(path).rstrip("\n")).exists() or bool(configured_hooks(str(repo.root)))


def _approved(repo: Repo, message: str) -> str:
    """The message as the commit-msg hook leaves it. The hook runs before any of the work is in place."""
    with TemporaryDirectory(prefix="launch-message-") as scratch:
        file = Path(scratch, "COMMIT_EDITMSG")
        file.write_text(f"{message.rstrip()}\n", encoding="utf-8", errors="replace")
        command = ["git", "hook", "run", "--ignore-missing", "commit-msg", "--", str(file)]
        hook = subprocess.run(command, cwd=repo.root, stdin=subprocess.DEVNULL, capture_output=True)
        approved = file.read_text(encoding="utf-8", errors="replace")
    if hook.returncode or not approved.strip():  # git takes an empty message as a refusal too
        said = tail((hook.stdout + hook.stderr).decode(errors="replace").strip(), 2000)
        raise Refusal(
            f"The commit-msg hook refused `{message.splitlines()[0]}`.\n{said}".rstrip(),
            "Add `--message TEXT` to land the work as one commit with your own message.",
        )
    return approved
