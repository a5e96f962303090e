"""Who rules or signs."""

import os
import pwd
import shutil
from datetime import UTC, datetime
from pathlib import Path

from pydantic import BaseModel

from launcher.errors import LaunchError
from launcher.repo.git import Git
from launcher.terminal import plain


class Signer(BaseModel):
    name: str
    email: str
    """Empty for a person whom git does not know."""
    time: str

    def __str__(self) -> str:
        return f"{self.name} <{self.email}>" if self.email else self.name


def person(folder: Path, name: str | None) -> Signer:
    """The name that was given, or else git's for this user, or else that of their account."""
    now = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
    if name and name.strip():
        return Signer(name=plain(name.strip()), email="", time=now)
    if shutil.which("git") and (name := _from_git(folder, "user.name")):
        return Signer(name=name, email=_from_git(folder, "user.email"), time=now)
    try:
        account = pwd.getpwuid(os.getuid())
    except KeyError as error:
        raise LaunchError("This account has no name. Give yours with --name.") from error
    return Signer(name=account.pw_gecos.split(",")[0] or account.pw_name, email="", time=now)


def _from_git(folder: Path, key: str) -> str:
    return Git(folder).text("config", key, ok=(0, 1))
