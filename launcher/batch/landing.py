"""What becomes of a batch afterwards: land it in the checkout, and clean up behind it."""

from launcher.batch.stored import ACCEPTED, exclusive, is_running, result_of, result_ref
from launcher.batch.table import Table
from launcher.ledger.records import AttemptRecord, BatchRecord, Status
from launcher.ledger.store import Ledger
from launcher.repo.commits import delete_refs
from launcher.repo.git import Repo
from launcher.repo.land import Landed, land
from launcher.repo.pool import Pool
from launcher.repo.snapshot import Base
from launcher.repo.worktree import RESCUED, STRANDED
from launcher.wording import counted, listing


def land_batch(repo: Repo, ledger: Ledger, batch: BatchRecord) -> str:
    with exclusive(repo, batch.id):
        result = result_of(repo, batch.id)
        # After a crash the ref may be a step ahead of the ledger, or behind it.
        tip = batch.tip if batch.status is Status.RUNNING and batch.merges else result
        landed = Landed(0, 0)
        if tip != batch.base:  # a goal that failed takes back nothing that was landed while it was stopped
            landed = land(repo, Base(batch.base, batch.head, batch.branch), batch.landed or batch.base, tip)
            batch.landed = tip
            ledger.save(batch)
    how = f"as {counted(landed.commits, 'commit')}" if landed.commits else "as uncommitted changes"
    said = f"Landed batch {batch.id}: {counted(landed.files, 'file')} changed, {how}."
    if not landed.files:
        said = f"Batch {batch.id} has nothing new to land."
    table = Table.read(ledger, batch)
    doubtful = [
        f"{row.unit.id} is {row.status}"
        for row in table.rows
        if row.status not in (Status.DONE, Status.REPORTED)
    ]
    return (
        said
        if table.status is Status.DONE
        else f"{said} The batch is {table.status}: {listing(doubtful) or batch.reason}."
    )


def clean(repo: Repo, ledger: Ledger, named: BatchRecord | None) -> str:
    """Free idle worktrees and landed batches; unlanded work goes only if its batch is `named`."""
    worktrees = Pool(repo).clean()
    refs = repo.git("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", result_ref("*"))
    results = {name.removesuffix("/result"): commit for name, commit in map(str.split, refs.splitlines())}
    batches = [batch for id in results if (batch := ledger.get(BatchRecord, id=id, parent=None))]
    spent = (
        [named]
        if named
        else [batch for batch in batches if _is_spent(repo, ledger, batch, results[batch.id])]
    )
    for batch in spent:
        with exclusive(repo, batch.id):
            delete_refs(repo, f"refs/launch/{batch.id}+")
            delete_refs(repo, f"refs/launch/{batch.id}/")
    said = (
        f"Removed {counted(worktrees, 'worktree')} and the refs of {counted(len(spent), 'batch', 'batches')}."
    )
    kept = [batch.id for batch in batches if batch not in spent and not named]
    return (
        f"{said} Kept, for work that is not landed: {listing(kept, 10)}. `launch clean ID` removes one."
        if kept
        else said
    )


def _is_spent(repo: Repo, ledger: Ledger, batch: BatchRecord, result: str) -> bool:
    """Nothing of it would be lost: a stopped or failed unit has work of its own in the refs."""
    if is_running(repo, batch) or result not in (batch.landed, batch.base):
        return False
    table = Table.read(ledger, batch)
    left = (row.unit for row in table.rows if row.status not in ACCEPTED)
    tries = (each for unit in left for each in ledger.find(AttemptRecord, batch=unit.batch, unit=unit.id))
    if table.resumable or any(each.commit_id not in (None, each.start) for each in tries):
        return False
    set_aside = (f"refs/launch/{batch.id}*/**/*{suffix}" for suffix in (STRANDED, RESCUED))
    return not repo.git("for-each-ref", "--count=1", *set_aside)
