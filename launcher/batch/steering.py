"""The launcher's side of steering: carry out each command for a batch while that batch runs."""

import asyncio
from dataclasses import replace

from launcher.batch import retrying
from launcher.batch.commands import POLL_SECONDS
from launcher.batch.run import Run
from launcher.batch.runner import Runner
from launcher.batch.statuses import ACCEPTED, AT_WORK
from launcher.batch.unit_report import find_unit
from launcher.errors import LaunchError
from launcher.ledger.records import Action, CommandRecord, Status, UnitRecord
from launcher.redaction import REDACTED
from launcher.session.process import together


class Steering:
    def __init__(self, run: Run, runner: Runner) -> None:
        self._run = run
        self._runner = runner
        self._id = runner.state.record.id

    async def settle(self, *, retry: bool) -> None:
        """Run the batch to its end, or until it is told to stop."""
        self._run.ledger.query("DELETE FROM commands WHERE batch = ? AND answer IS NULL", [self._id])
        settling = asyncio.create_task(self._runner.settle(retry=retry))
        await together([self._until_done(settling), self._listen(settling)])

    async def _until_done(self, settling: asyncio.Task[None]) -> None:
        try:
            await settling
        except asyncio.CancelledError:
            task = asyncio.current_task()
            if task and task.cancelling():  # and not only `settling`, by a command
                raise

    async def _listen(self, settling: asyncio.Task[None]) -> None:
        while not settling.done():
            await asyncio.wait([settling], timeout=POLL_SECONDS * 2)
            for command in self._run.ledger.find(CommandRecord, batch=self._id, answer=None):
                if not settling.done():
                    await self._answer(command, settling)

    async def _answer(self, command: CommandRecord, settling: asyncio.Task[None]) -> None:
        try:
            answered = replace(command, answer=await self._carry_out(command, settling))
        except LaunchError as error:
            answered = replace(command, answer=str(error), refused=True)
        self._run.ledger.save(answered)

    async def _carry_out(self, command: CommandRecord, settling: asyncio.Task[None]) -> str:
        if command.unit is None:
            settling.cancel()
            return f"Stopped batch {self._id}. Its work is saved, and `launch resume {self._id}` goes on."
        unit = find_unit(self._run.ledger, self._id, command.unit)
        if command.action is Action.TELL:
            return self._tell(unit, command.text or "")
        if command.action is Action.SAVE:
            return await self._save(unit)
        if command.action is Action.RETRY:
            return await self._retry(unit, command.text)
        name = self._name(unit)
        await self._runner_of(unit).cancel(unit.id)
        return f"Stopped {name}. Its work is saved, and `launch retry {self._id} {command.unit}` takes it up."

    def _name(self, unit: UnitRecord) -> str:
        machine = self._run.ledger.machines(unit.batch).get(unit.id)
        return f"{unit.id} on {machine}" if machine else unit.id

    def _tell(self, unit: UnitRecord, text: str) -> str:
        if unit.status not in (Status.WAITING, Status.RUNNING):
            raise LaunchError(f"`{unit.id}` is {unit.status}, so no worker is there to hear it.")
        state = self._runner_of(unit).state
        state.save(replace(state.units[unit.id], comments=[*unit.comments, text]))
        self._run.sessions.tell(unit.batch, unit.id, text)
        return f"Told {self._name(unit)}. Its worker reads it with its next request."

    async def _save(self, unit: UnitRecord) -> str:
        # A manager's work is the tip of its own batch, which is always saved.
        if unit.status is Status.RUNNING and unit.session and not unit.inner_batch:
            await self._run.executor.save(unit.session)
        return "Saved."

    async def _retry(self, unit: UnitRecord, check: str | None) -> str:
        if check and REDACTED in check:
            raise LaunchError("A check that holds a secret can be given only once the batch has ended.")
        goal = self._runner.state.goal_over(unit)
        if (goal or unit).status in ACCEPTED:  # its final check may be under way
            raise LaunchError(f"`{(goal or unit).id}` is merged already. Retry once the batch has ended.")
        runner = self._runner_of(unit) if goal and goal.status in AT_WORK else self._runner
        await retrying.retry(self._run.repo, runner, unit, check)
        return f"{unit.id} is taken up again. `launch status --watch` follows it."

    def _runner_of(self, unit: UnitRecord) -> Runner:
        runner = self._runner.settling.get(unit.batch)
        if runner is None:
            raise LaunchError(
                f"`{unit.id}` is {unit.status}, and its manager has the next move. Tell its manager."
            )
        return runner
