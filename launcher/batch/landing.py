"""Land a batch in the checkout, and say what came of it."""

from dataclasses import replace

from launcher.batch import given_tests
from launcher.batch.stored import exclusive, result_of
from launcher.batch.table import Table
from launcher.ledger.records import BatchRecord, Status, UnitRecord
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.repo.land import Landed, land
from launcher.repo.snapshot import Base
from launcher.wording import counted, listing


def land_batch(repo: Repo, ledger: Ledger, batch: BatchRecord) -> str:
    with exclusive(repo, batch.id):
        result = result_of(repo, batch.id)
        # After a crash the ref may be a step ahead of the ledger, or behind it.
        tip = batch.tip if batch.status is Status.RUNNING and batch.merges else result
        landed = Landed(0, 0)
        if tip != batch.base:  # a goal that failed takes back nothing that was landed while it was stopped
            base = Base(batch.base, batch.head, batch.branch)
            tests = given_tests.as_given(repo, ledger.find(UnitRecord, batch=batch.id))
            landed = land(repo, base, batch.landed or batch.base, tip, tests)
            batch = replace(batch, landed=tip)
            ledger.save(batch)
    how = f"as {counted(landed.commits, 'commit')}" if landed.commits else "as uncommitted changes"
    said = f"Landed batch {batch.id}: {counted(landed.files, 'file')} changed, {how}."
    if not landed.files:
        said = f"Batch {batch.id} has nothing new to land."
    table = Table.read(ledger, batch)
    if table.status is Status.DONE:
        return said
    doubtful = (row for row in table.rows if row.status not in (Status.DONE, Status.REPORTED))
    why = listing([f"{row.unit.id} is {row.status}" for row in doubtful]) or batch.reason
    return f"{said} The batch is {table.status}: {why}."
