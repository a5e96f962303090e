"""Give a person a unit's work in an ordinary git worktree, and read back what they made of it."""

import re
from contextlib import closing
from pathlib import Path

from launcher.batch.stored import find_batch
from launcher.batch.work import Span, latest_work
from launcher.errors import LaunchError
from launcher.ledger.records import BatchRecord, Status, UnitRecord
from launcher.ledger.store import Ledger
from launcher.places import state_home
from launcher.repo.commits import changes, resolve
from launcher.repo.git import Repo
from launcher.repo.snapshot import snapshot

# Refs of that one worktree: where the work started, and the work as launch last saw it.
_START, _SEEN = "LAUNCH_START", "LAUNCH_SEEN"


def open_unit(repo: Repo, ledger: Ledger, unit: UnitRecord) -> Path:
    """A folder that holds the person's own changes is left as it is."""
    if unit.status in (Status.RUNNING, Status.CHECKING):
        raise LaunchError(
            f"`{unit.id}` is at work. `launch diff` shows its files, and `launch stop` ends it."
        )
    folder, batch = _folder(unit), ledger.get(BatchRecord, id=unit.batch)
    assert batch
    if edited(unit):
        return folder
    span = latest_work(repo, ledger, unit) or Span(batch.tip, batch.tip)
    if unit.commit_id and unit.start is None:  # its work is merged
        span = Span(batch.tip, batch.tip)
    if not folder.exists():
        repo.git(
            "worktree", "add", "--quiet", "--force", "--detach", "--no-checkout", str(folder), span.commit
        )
    opened = Repo.find(folder)
    opened.git("checkout", "--quiet", "--force", "--detach", span.commit)
    opened.git("clean", "--quiet", "--force", "-d")
    opened.git("update-ref", _START, span.start)
    opened.git("update-ref", _SEEN, span.commit)
    return folder


def edited(unit: UnitRecord) -> Span | None:
    """The person's version of the work, committed or not; None unless they have changed it."""
    if not _folder(unit).exists():
        return None
    opened = Repo.find(_folder(unit))
    start, seen, files = resolve(opened, _START), resolve(opened, _SEEN), snapshot(opened).commit
    return Span(start, files) if start and seen and changes(opened, seen, files) else None


def mark_taken(unit: UnitRecord, span: Span) -> None:
    Repo.find(_folder(unit)).git("update-ref", _SEEN, span.commit)


def users_checkout() -> Repo:
    """The current checkout or, inside an opened unit, the one that has its batch's dependencies and trust."""
    repo = Repo.find()
    if repo.root.parent != _all_opened():
        return repo
    batch_id = re.split("[+-]", repo.root.name)[0]
    with closing(Ledger.open(repo)) as ledger:
        return Repo.find(Path(find_batch(ledger, batch_id).checkout))


def _folder(unit: UnitRecord) -> Path:
    return _all_opened() / f"{unit.batch}-{unit.id}"


def _all_opened() -> Path:
    return state_home() / "opened"
