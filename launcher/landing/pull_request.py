"""Push a branch, and open a pull request for it through the user's `gh`."""

import shutil
import subprocess

from launcher.errors import LaunchError
from launcher.repo.git import Repo


def require_ready(repo: Repo, base: str | None) -> str:
    """The remote to push to."""
    if not shutil.which("gh"):
        raise LaunchError("--pr needs GitHub's `gh` (https://cli.github.com). `--branch NAME` does without.")
    remotes = repo.git("remote").splitlines()
    for setting in (f"branch.{base}.pushRemote", "remote.pushDefault", f"branch.{base}.remote"):
        if (named := (repo.query("config", setting) or b"").decode().strip()) in remotes:
            return named
    if "origin" in remotes or len(remotes) == 1:
        return "origin" if "origin" in remotes else remotes[0]
    raise LaunchError("--pr needs a remote to push to. Add one with `git remote add origin URL`.")


def open_pull_request(repo: Repo, remote: str, branch: str, base: str | None, title: str, body: str) -> str:
    """Returns its address. If the branch has one already, the push has brought it up to date."""
    again = f"The branch {branch} is kept, and `launch land --pr` tries again."
    # The user's own git, with their pre-push hook and their way of signing in.
    pushed = _run(repo, "git", "push", "--quiet", "--set-upstream", "--", remote, f"refs/heads/{branch}")
    if pushed.returncode:
        raise LaunchError(f"git could not push to {remote}: {pushed.stderr.strip()}\n{again}")
    arguments = [f"--head={branch}", f"--title={title}", "--body-file=-"]
    if base and repo.query("rev-parse", "--verify", "--quiet", f"refs/remotes/{remote}/{base}"):
        arguments.append(f"--base={base}")
    created = _run(repo, "gh", "pr", "create", *arguments, stdin=body)
    if created.returncode and "already exists" not in created.stderr:
        raise LaunchError(f"gh could not open a pull request: {created.stderr.strip()}\n{again}")
    return (created.stdout.strip() or created.stderr.strip()).split()[-1]


def _run(repo: Repo, *command: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command, cwd=repo.root, input=stdin, capture_output=True, text=True, errors="replace"
    )
