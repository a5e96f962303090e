"""A task for each waiting unit of a batch, started once the units that it needs are at rest."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

from launcher.batch import statuses
from launcher.batch.state import BatchState
from launcher.ledger.records import Status
from launcher.session.process import uninterrupted


class Scheduler:
    def __init__(self, state: BatchState, climb: Callable[[str], Coroutine[Any, Any, None]]) -> None:
        self._state = state
        self._climb = climb
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._news = asyncio.Event()

    async def run(self) -> None:
        """Returns when no unit is waiting or at work. Units may be added meanwhile."""
        try:
            while True:
                self._news.clear()
                self._collect_ended()
                self._start_ready()
                if not self._tasks:
                    return
                await self._news.wait()
        finally:
            await uninterrupted(self._end_all())

    def look_again(self) -> None:
        self._news.set()

    async def end_task(self, id: str, then: Callable[[], None]) -> None:
        """End the unit's task, if it has one. `then` runs before anything can start the unit again."""
        task = self._tasks.get(id)
        if task is None:
            then()
            self.look_again()
            return
        task.add_done_callback(lambda _: then())
        task.cancel()
        await asyncio.wait([task])

    def _collect_ended(self) -> None:
        for id, task in list(self._tasks.items()):
            if task.done():
                del self._tasks[id]
                if not task.cancelled():
                    task.result()  # an unexpected error ends the batch

    def _start_ready(self) -> None:
        came_to_rest = True
        while came_to_rest:  # a unit that is held up may be what another waits for
            came_to_rest = False
            for unit in self._state.with_status(Status.WAITING):
                came_to_rest |= self._start(unit.id)

    def _start(self, id: str) -> bool:
        """Returns whether the unit came to rest instead."""
        state, unit = self._state, self._state.units[id]
        needed = [state.units[other] for other in unit.after]
        if id in self._tasks or any(
            other.id in self._tasks or other.status is Status.WAITING for other in needed
        ):
            return False
        if not state.steps_of(unit) and (held_up := statuses.held_up(unit, needed)):
            state.save(held_up)
            return True
        self._tasks[id] = asyncio.create_task(self._climb(id))
        self._tasks[id].add_done_callback(lambda _: self.look_again())
        return False

    async def _end_all(self) -> None:
        for task in self._tasks.values():
            task.cancel()
        await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        self._tasks.clear()
