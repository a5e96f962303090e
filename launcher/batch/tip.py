"""Merge units into a batch's tip and take them out again, one at a time."""

import asyncio
from dataclasses import replace

from launcher.batch import ladder, merging
from launcher.batch.commit_message import commit_message
from launcher.batch.conflicts import Turns
from launcher.batch.slots import Slot
from launcher.batch.state import BatchState
from launcher.ledger.records import AttemptRecord, Conflict, Step, UnitRecord, Verdict
from launcher.ledger.store import Ledger
from launcher.repo.commits import Merged, changes, commit_tree, merge
from launcher.repo.git import Repo
from launcher.session.process import in_thread


class Tip:
    def __init__(self, repo: Repo, ledger: Ledger, state: BatchState) -> None:
        self._repo = repo
        self._ledger = ledger
        self._state = state
        self._moving = asyncio.Lock()
        self.turns = Turns()

    async def merge(self, attempt: AttemptRecord, dropped: dict[str, bool], slot: Slot) -> None:
        """Merge an accepted attempt, or hand its unit a conflict when that unit's turn has come."""
        while True:
            async with self._moving:
                contested = await self._try_merge(attempt, dropped)
            if not contested:
                return
            async with slot.lent():
                await self.turns.wait(attempt.unit, contested)

    async def take_out(self, failed: UnitRecord, *also: AttemptRecord) -> None:
        """Save a unit as FAILED, and revert what it has merged since a lead last saw it accepted."""
        async with self._moving:
            state, step = self._state, None
            steps = state.steps_of(failed)[failed.kept_steps :]
            rest = await in_thread(merging.without, self._repo, state.record, steps, state.record.tip)
            if rest.conflicts:
                failed = ladder.noted(failed, "its work stays in the result, because later work builds on it")
            else:
                step = await self._append(failed, rest.tree, "Revert: ") if steps else None
                failed = self._with_only_kept_work(failed)
            state.save(state.advanced(step), failed, *also)

    async def _hand_conflict(self, unit: UnitRecord, base: str, own: str, merged: Merged) -> UnitRecord:
        """The unit's state with both sides, merged into the tip, as its saved work."""
        batch, message = self._state.record, commit_message(self._ledger, unit)
        both_sides = await in_thread(commit_tree, self._repo, merged.tree, batch.tip, message)
        await in_thread(merging.keep, self._repo, batch, both_sides)
        return ladder.conflicted(unit, Conflict(base, own, list(merged.conflicts)), batch.tip, both_sides)

    async def _try_merge(self, attempt: AttemptRecord, dropped: dict[str, bool]) -> tuple[str, ...]:
        """Returns the files of a conflict that another unit is busy with."""
        state, start, commit = self._state, attempt.start, attempt.commit_id or attempt.start
        unit, step = state.units[attempt.unit], None
        unit = replace(unit, dropped=sorted({*unit.dropped, *dropped}))
        if commit != start and await self._can_adopt(unit, start, commit):
            step = await in_thread(merging.adopt, self._repo, state.record, unit.id, commit)
        elif commit != start:
            merged = await in_thread(merge, self._repo, start, state.record.tip, commit)
            if merged.conflicts and not self.turns.take(unit.id, merged.conflicts):
                return merged.conflicts
            if merged.conflicts:
                unit = await self._hand_conflict(unit, start, commit, merged)
                attempt = replace(attempt, verdict=Verdict.CONFLICT, reason=unit.reason)
                state.save(unit, attempt, *await self._losers(dropped, start))
                return ()
            step = await self._append(unit, merged.tree, "Rework: " if unit.commit_id else "")
        losers = await self._losers(dropped, start)
        accepted = ladder.merged(unit, step.commit if step else None, writes=state.writes(unit))
        state.save(state.advanced(step), *losers, accepted, attempt)
        return ()

    async def _can_adopt(self, unit: UnitRecord, start: str, commit: str) -> bool:
        """Whether the unit's own commits can become the tip as they are."""
        if start != self._state.record.tip or unit.redone:
            return False
        if self._state.is_goal(unit):  # its units keep a commit each, unless one holds conflict markers
            return not unit.conflicts and bool(await in_thread(changes, self._repo, start, commit))
        return not unit.commit_id and await in_thread(merging.is_child, self._repo, commit, start)

    async def _losers(self, dropped: dict[str, bool], start: str) -> list[UnitRecord]:
        """The units whose merged side of a conflict the resolution has dropped."""
        lost: dict[str, set[str]] = {}
        for path in filter(dropped.get, dropped):
            if owner := await in_thread(merging.last_to_change, self._repo, self._state.record, path, start):
                lost.setdefault(owner, set()).add(path)
        units = [self._state.units[id] for id in lost]
        return [replace(unit, dropped=sorted(lost[unit.id].union(unit.dropped))) for unit in units]

    async def _append(self, unit: UnitRecord, tree: str, prefix: str) -> Step | None:
        message = commit_message(self._ledger, unit, prefix)
        return await in_thread(merging.append, self._repo, self._state.record, unit.id, tree, message)

    def _with_only_kept_work(self, failed: UnitRecord) -> UnitRecord:
        kept = self._state.steps_of(failed)[: failed.kept_steps]
        if not kept:
            return replace(failed, commit_id=None)
        failed = replace(failed, commit_id=self._state.record.merges[kept[-1]].commit)
        return ladder.noted(failed, "the work that was accepted before stays in the result")
