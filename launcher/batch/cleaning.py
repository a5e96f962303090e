"""Free idle worktrees and landed batches, and lose no work that was not landed."""

from launcher.batch.statuses import ACCEPTED
from launcher.batch.stored import exclusive, is_running, result_ref
from launcher.batch.table import Table
from launcher.ledger.records import AttemptRecord, BatchRecord
from launcher.ledger.store import Ledger
from launcher.repo.commits import delete_refs
from launcher.repo.git import Repo
from launcher.wording import counted, listing
from launcher.worktrees.pool import Pool
from launcher.worktrees.worktree import LEFT_OUT, RESCUED, STRANDED


def clean(repo: Repo, ledger: Ledger, named: BatchRecord | None) -> str:
    """Unlanded work goes only if its batch is `named`."""
    worktrees = counted(Pool(repo).clean(), "worktree")
    spent, kept = ([named], []) if named else _sorted_out(repo, ledger)
    for batch in spent:
        with exclusive(repo, batch.id):
            delete_refs(repo, f"refs/launch/{batch.id}+")
            delete_refs(repo, f"refs/launch/{batch.id}/")
    said = f"Removed {worktrees} and the refs of {counted(len(spent), 'batch', 'batches')}."
    if kept:
        ids = listing([batch.id for batch in kept], 10)
        said += f" Kept, for work that is not landed: {ids}. `launch clean ID` removes one."
    return said


def _sorted_out(repo: Repo, ledger: Ledger) -> tuple[list[BatchRecord], list[BatchRecord]]:
    """The batches that still have refs: those that can go, and those that must stay."""
    spent: list[BatchRecord] = []
    kept: list[BatchRecord] = []
    refs = repo.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", result_ref("*"))
    for name, result in map(str.split, refs.splitlines()):
        if batch := ledger.get(BatchRecord, id=name.removesuffix("/result"), parent=None):
            (spent if _is_spent(repo, ledger, batch, result) else kept).append(batch)
    return spent, kept


def _is_spent(repo: Repo, ledger: Ledger, batch: BatchRecord, result: str) -> bool:
    """Nothing of it would be lost: a stopped or failed unit has work of its own in the refs."""
    if is_running(repo, batch) or result not in (batch.landed, batch.base):
        return False
    table = Table.read(ledger, batch)
    left = (row.unit for row in table.rows if row.status not in ACCEPTED)
    tries = (each for unit in left for each in ledger.find(AttemptRecord, batch=unit.batch, unit=unit.id))
    if table.resumable or any(each.commit_id not in (None, each.start) for each in tries):
        return False
    set_aside = (f"refs/launch/{batch.id}*/**/*{suffix}" for suffix in (STRANDED, RESCUED, LEFT_OUT))
    return not repo.git("for-each-ref", "--count=1", *set_aside)
