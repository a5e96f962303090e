"""Move a batch's tip. It only ever grows: even taking a unit back out adds a commit."""

from launcher.batch.batch import Batch
from launcher.batch.stored import result_ref
from launcher.batch.text import commit_message
from launcher.ledger.records import SessionRecord, Status, UnitRecord
from launcher.repo.commits import changes, commit_tree, merge, set_ref
from launcher.session.process import in_thread


def message(batch: Batch, unit: UnitRecord, prefix: str = "") -> str:
    session = batch.shop.ledger.get(SessionRecord, id=unit.session)
    assert session, "a unit with work has had a session"
    return commit_message(unit, session, prefix)


async def advance(batch: Batch, owner: str, tree: str, text: str) -> str | None:
    """Add a commit of `tree` to the tip, unless it would change nothing. The caller saves the batch."""
    repo, tip = batch.shop.repo, batch.record.tip

    def commit() -> str | None:
        if not changes(repo, tip, tree):
            return None
        made = commit_tree(repo, tree, tip, text)
        set_ref(repo, result_ref(batch.record.id), made)
        return made

    if made := await in_thread(commit):
        batch.append(owner, made)
    return made


async def merge_unit(batch: Batch, unit: UnitRecord) -> tuple[str, ...]:
    """Merge the unit's saved work. If files conflict, return them, and make both sides its saved work."""
    repo, start, saved, tip = batch.shop.repo, unit.start, unit.saved, batch.record.tip
    if not (start and saved) or saved == start:
        return ()
    if batch.is_goal(unit) and tip == start and not unit.conflicts:  # its units keep a commit each
        if await in_thread(changes, repo, start, saved):
            batch.append(unit.id, saved)
            unit.commit_id = saved
    else:
        merged = await in_thread(merge, repo, start, tip, saved)
        if merged.conflicts:
            await start_from(batch, unit, merged.tree)
            return merged.conflicts
        text = message(batch, unit, "Rework: " if unit.commit_id else "")
        unit.commit_id = await advance(batch, unit.id, merged.tree, text) or unit.commit_id
    rest = await without(batch, unit) if len(batch.steps_of(unit)) > 1 else None
    if rest and not await in_thread(changes, repo, rest, batch.record.tip):
        unit.commit_id = None  # the rework undid all that it had done
    return ()


async def start_from(batch: Batch, unit: UnitRecord, tree: str | None) -> None:
    """Let the unit's next attempt build on the tip, with `tree` as its work so far."""
    tip = batch.record.tip
    saved = await in_thread(commit_tree, batch.shop.repo, tree, tip, message(batch, unit)) if tree else None
    unit.start, unit.saved = tip, saved


async def without(batch: Batch, unit: UnitRecord) -> str | None:
    """The tip's tree less the unit's merged work; None if it has none, or later work rests on it."""
    commits, tree = _history(batch), None
    for step in reversed(batch.steps_of(unit)):
        undone = await in_thread(
            merge, batch.shop.repo, commits[step + 1], tree or commits[-1], commits[step]
        )
        if undone.conflicts:
            return None
        tree = undone.tree
    return tree


async def as_of(batch: Batch, step: int) -> str:
    """The tip after `step`, with the later repairs and reverts of the units that it holds.

    Without those, a breakage that has been dealt with would hide the next one.
    """
    repo, merges, commits = batch.shop.repo, batch.record.merges, _history(batch)
    held = (batch.units[owner] for owner, _ in merges[: step + 1] if owner)
    mended = (unit for unit in held if unit.repairs or unit.status is Status.FAILED)
    commit = commits[step + 1]
    for later in sorted({each for unit in mended for each in batch.steps_of(unit) if each > step}):
        merged = await in_thread(merge, repo, commits[later], commit, commits[later + 1])
        if not merged.conflicts:
            commit = await in_thread(commit_tree, repo, merged.tree, commit, "Try a repair earlier")
    return commit


def _history(batch: Batch) -> list[str]:
    """Step n leads from commit n to commit n + 1."""
    return [batch.record.base, *(commit for _, commit in batch.record.merges)]
