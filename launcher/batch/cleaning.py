"""Free idle worktrees and landed batches, and lose no work that was not landed."""

from launcher.batch.statuses import ACCEPTED
from launcher.batch.stored import exclusive, is_running, result_ref
from launcher.batch.table import Table
from launcher.landing.result import undone
from launcher.ledger import activity
from launcher.ledger.records import AttemptRecord, BatchRecord, LandingRecord
from launcher.ledger.store import Ledger
from launcher.repo.commits import resolve
from launcher.repo.git import Repo
from launcher.repo.refs import delete_batch, read_ref
from launcher.repo.snapshot import snapshot
from launcher.wording import counted, listing
from launcher.worktrees.pool import Pool
from launcher.worktrees.storing import LEFT_OUT, STRANDED
from launcher.worktrees.worktree import RESCUED


def clean(repo: Repo, ledger: Ledger, named: BatchRecord | None) -> str:
    """Unlanded work goes only if its batch is `named`."""
    worktrees = counted(Pool(repo).clean(), "worktree")
    spent, kept = ([named], []) if named else _sorted_out(repo, ledger)
    for batch in spent:
        with exclusive(repo, batch.id):
            delete_batch(repo, batch.id)
            activity.forget(ledger, batch.id)
    said = f"Removed {worktrees} and the refs of {counted(len(spent), 'batch', 'batches')}."
    if kept:
        ids = listing([batch.id for batch in kept], 10)
        said += f" Kept, for work that is not landed: {ids}. `launch clean ID` removes one."
    return said


def _sorted_out(repo: Repo, ledger: Ledger) -> tuple[list[BatchRecord], list[BatchRecord]]:
    """The batches that still have refs: those that can go, and those that must stay."""
    spent: list[BatchRecord] = []
    kept: list[BatchRecord] = []
    names = repo.git("for-each-ref", "--format=%(refname:lstrip=2)", result_ref("*")).split()
    checkout = snapshot(repo).commit if names else ""
    for name in names:
        batch = ledger.get(BatchRecord, id=name.removesuffix("/result"), parent=None)
        if batch is None:
            continue
        is_landed = not is_running(repo, batch) and _is_landed(repo, ledger, batch, checkout)
        if is_landed and not _holds_other_work(repo, ledger, batch):
            spent.append(batch)
        else:
            kept.append(batch)
    return spent, kept


def _is_landed(repo: Repo, ledger: Ledger, batch: BatchRecord, checkout: str) -> bool:
    """Whether the result is still on a branch or in the checkout. A landing may have been undone."""
    result = read_ref(repo, result_ref(batch.id))
    if result is None or result == batch.base:
        return True
    for landing in ledger.find(LandingRecord, batch=batch.id, commit_id=result, undone=False):
        commit = landing.head_after
        made_commits = commit != landing.head_before and resolve(repo, f"{commit}^{{commit}}")
        if made_commits and repo.git("for-each-ref", f"--contains={commit}", "refs/heads", "refs/remotes"):
            return True
    return result == batch.landed and not undone(repo, batch.base, result, checkout)


def _holds_other_work(repo: Repo, ledger: Ledger, batch: BatchRecord) -> bool:
    """A stopped or failed unit has work of its own in the refs."""
    table = Table.read(ledger, batch)
    left = [row.unit for row in table.rows if row.status not in ACCEPTED]
    tries = [each for unit in left for each in ledger.find(AttemptRecord, batch=unit.batch, unit=unit.id)]
    if table.resumable or any(each.commit_id not in (None, each.start) for each in tries):
        return True
    set_aside = [f"refs/launch/{batch.id}*/**/*{suffix}" for suffix in (STRANDED, RESCUED, LEFT_OUT)]
    return bool(repo.git("for-each-ref", "--count=1", *set_aside))
