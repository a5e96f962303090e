"""The two commits between which a batch or a unit has done all of its work so far."""

from launcher.batch import commands, work
from launcher.batch.stored import result_of, tip_to_land
from launcher.ledger.records import Action, BatchRecord, Status, UnitRecord
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo


def batch_span(repo: Repo, batch: BatchRecord) -> work.Span:
    return work.Span(batch.base, tip_to_land(repo, batch))


def unit_span(repo: Repo, ledger: Ledger, top: BatchRecord, unit: UnitRecord, name: str) -> work.Span:
    """With the files that a running worker has written and not yet handed in."""
    result_of(repo, top.id)
    if unit.status is Status.RUNNING and commands.send(repo, ledger, top.id, Action.SAVE, name) is None:
        from launcher.worktrees.pool import Pool

        Pool(repo).rescue()  # its launcher died
    batch, span = ledger.get(BatchRecord, id=unit.batch), work.latest_work(repo, ledger, unit)
    assert batch
    if span is None:
        return work.Span(batch.base, batch.base)
    return work.Span(work.untouched(repo, batch, unit, span.start), span.commit)
