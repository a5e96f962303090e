"""Push a branch, and open a pull request for it through the user's `gh`."""

import re
import shutil
import subprocess

from launcher.errors import LaunchError
from launcher.repo.git import Repo

# Where a clone has a remote of this name, `origin` is a fork of it, and gh sends pull requests there.
_UPSTREAM = "upstream"


def require_ready(repo: Repo, base: str | None) -> str:
    """The remote to push to."""
    if not shutil.which("gh"):
        raise LaunchError("--pr needs GitHub's `gh` (https://cli.github.com). `--branch NAME` does without.")
    remotes = repo.git("remote").splitlines()
    tracked = _setting(repo, f"branch.{base}.remote")
    candidates = [_setting(repo, f"branch.{base}.pushRemote"), _setting(repo, "remote.pushDefault")]
    if tracked == _UPSTREAM:
        candidates += ["origin", tracked]
    else:
        candidates += [tracked, "origin"]
    for name in candidates:
        if name in remotes:
            return name
    if len(remotes) == 1:
        return remotes[0]
    raise LaunchError("--pr needs a remote to push to. Add one with `git remote add origin URL`.")


def open_pull_request(repo: Repo, remote: str, branch: str, base: str | None, title: str, body: str) -> str:
    """Returns its address. If the branch has one already, the push has brought it up to date."""
    again = f"The branch {branch} is kept, and the same command tries again."
    # The user's own git, with their pre-push hook and their way of signing in.
    pushed = _run(repo, "git", "push", "--quiet", "--set-upstream", "--", remote, f"refs/heads/{branch}")
    if pushed.returncode:
        raise LaunchError(f"git could not push to {remote}: {pushed.stderr.strip()}\n{again}")
    receiver = _UPSTREAM if _UPSTREAM in repo.git("remote").splitlines() else remote
    head = branch if receiver == remote else _in_fork(repo, remote, branch)
    arguments = [f"--head={head}", f"--title={title}", "--body-file=-"]
    if target := _target(repo, receiver, base):
        arguments.append(f"--base={target}")
    created = _run(repo, "gh", "pr", "create", *arguments, stdin=body)
    if created.returncode == 0:
        return created.stdout.strip()
    if existing := re.search(r"already exists:\s*(\S+)", created.stderr):
        return existing[1]
    raise LaunchError(f"gh could not open a pull request: {created.stderr.strip()}\n{again}")


def _in_fork(repo: Repo, remote: str, branch: str) -> str:
    """`OWNER:BRANCH`. Given a bare name, gh looks for the branch in the repository that receives it."""
    owner = re.search(r"([^/:]+)/[^/]+/?$", repo.git("remote", "get-url", "--", remote))
    return f"{owner[1]}:{branch}" if owner else branch


def _target(repo: Repo, remote: str, base: str | None) -> str | None:
    """The remote's branch that the batch started from; None leaves it to gh, which takes the default."""
    if base is None:
        return None
    for name in (base, _setting(repo, f"branch.{base}.merge").removeprefix("refs/heads/")):
        if repo.query("rev-parse", "--verify", "--quiet", f"refs/remotes/{remote}/{name}"):
            return name
    return None


def _setting(repo: Repo, name: str) -> str:
    return repo.git("config", "--default=", name)


def _run(repo: Repo, *command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=repo.root, input=stdin, capture_output=True, text=True, errors="replace"
    )
