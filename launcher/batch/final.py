"""The final check: every check again on the merged tree, a culprit for each that breaks, and the statuses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from launcher.batch import ladder, statuses
from launcher.batch.blame import culprit
from launcher.batch.checks import Checker
from launcher.batch.findings import Gatherer
from launcher.batch.ladder import Ladder
from launcher.batch.state import BatchState
from launcher.batch.statuses import CHANGED_EXPECTATION, Findings
from launcher.batch.tip import Tip
from launcher.execute.results import Failed, Passed, Ran
from launcher.execute.specs import CheckSpec
from launcher.ledger.records import AttemptRecord, Status, UnitRecord
from launcher.repo.git import Repo

UNCHECKED_EDITS = "the manager changed files itself, or replaced a unit whose work was not proved"


@dataclass(frozen=True)
class FinalCheck:
    repo: Repo
    state: BatchState
    checker: Checker
    gatherer: Gatherer
    tip: Tip
    ladder: Ladder

    async def run(self) -> list[str] | None:
        """Give each merged unit its status, and describe the common checks that fail.

        None if a unit was sent back or taken out instead, so that the batch has to go round again.
        """
        state = self.state
        checks = {unit.id: self._checks_of(unit) for unit in state.with_status(Status.MERGED)}
        common = state.common_checks if state.record.merges else []
        results = await self._on_tip([*common, *(check for own in checks.values() for check in own)])
        red = {command: result for command, result in results.items() if isinstance(result, Failed)}
        green = {command: result for command, result in results.items() if isinstance(result, Passed)}

        culprits = await self._culprits(red, checks)
        # One that a budget stopped in its repair round is left for a resume.
        at_hand = {id: failure for id, failure in culprits.items() if id in checks}
        for id, failure in at_hand.items():
            await self._blame(state.units[id], failure)
        if at_hand:
            return None

        sound = []
        for id, own in checks.items():
            broken = [red[command] for command in own if command in red]
            if not broken:
                sound.append(state.units[id])
            elif not culprits:
                self._fail_without_blame(state.units[id], broken[0])
        findings = await self.gatherer.gather(sound, green)
        if self._question(findings):
            return None
        for id, found in findings.items():
            self._conclude(state.units[id], found, [*checks[id], *common], green)
        return await self.gatherer.as_jobs(
            self._why_red(red[command]) for command in common if command in red
        )

    def _checks_of(self, unit: UnitRecord) -> list[str]:
        """Its own check, and those that passed under its manager."""
        rows = [row for row in self.state.rows_under(unit) if row.status in (Status.DONE, Status.UNVERIFIED)]
        checks = [row.check_command for row in (unit, *rows)]
        if inner := self.state.batch_under(unit):
            for command in filter(None, (inner.check_command, *self.state.common_checks)):
                if self.checker.remembered(CheckSpec(inner.tip, command)):
                    checks.append(command)
        return list(filter(None, checks))

    async def _on_tip(self, commands: list[str]) -> dict[str, Ran]:
        specs = [CheckSpec(self.state.record.tip, command) for command in dict.fromkeys(commands)]
        return {
            result.command: result for result in await self.gatherer.as_jobs(map(self.checker.verdict, specs))
        }

    async def _culprits(
        self, red: Mapping[str, Failed], checks: Mapping[str, list[str]]
    ) -> dict[str, Failed]:
        def owners(command: str) -> list[UnitRecord]:
            return [self.state.units[id] for id, own in checks.items() if command in own]

        searches = [culprit(self.repo, self.state, self.checker, command, owners(command)) for command in red]
        culprits: dict[str, Failed] = {}
        for unit, failure in zip(await self.gatherer.as_jobs(searches), red.values(), strict=True):
            if unit:
                culprits.setdefault(unit.id, failure)
        return culprits

    async def _blame(self, unit: UnitRecord, failure: Failed) -> None:
        blamed, attempts = ladder.blamed(unit, failure), self._attributed(unit, failure)
        if blamed.status is Status.FAILED:
            await self.tip.take_out(blamed, *attempts)
        else:
            self.state.save(blamed, *attempts)

    def _fail_without_blame(self, unit: UnitRecord, failure: Failed) -> None:
        if unit.commit_id:
            unit = ladder.noted(unit, "its work stays in the result, because no single merge broke its check")
        reason = f"on the merged tree, its check {failure.summary}"
        self.state.save(replace(unit, status=Status.FAILED, reason=reason))

    def _question(self, findings: Mapping[str, Findings]) -> bool:
        """Send back, once, each unit that changed what the tests expect. Returns whether there was one."""
        sent = []
        for id, found in findings.items():
            unit = self.state.units[id]
            objections = [proof for proof in found.proofs if proof.doubt in CHANGED_EXPECTATION]
            if objections and not self.state.is_questioned(unit):
                sent.append(self.ladder.rejected(unit, ladder.objected(objections[0])))
        self.state.save(*sent)
        return bool(sent)

    def _conclude(
        self, unit: UnitRecord, found: Findings, checks: list[str], green: Mapping[str, Passed]
    ) -> None:
        flaky = [command for command in checks if command in self.checker.flaky]
        unit = ladder.noted(
            unit, *(f"`{command}` is flaky: it failed and passed on one commit" for command in flaky)
        )
        unit = ladder.noted(
            unit, *(hint for command in checks for hint in self.checker.skip_hints.get(command, ()))
        )
        unit = statuses.judged(unit, found)
        if unit.status is Status.UNVERIFIED and found.rows and not found.rows.is_all_their_work:
            unit = ladder.noted(unit, UNCHECKED_EDITS)
        common = [green[command] for command in self.state.common_checks if command in green]
        attempts = self._attributed(unit, common[0]) if common and unit.status is Status.DONE else []
        self.state.save(unit, *attempts)

    def _attributed(self, unit: UnitRecord, result: Ran) -> list[AttemptRecord]:
        """An attempt with no check of its own is judged by this one, and so the audit must see it."""
        last = self.state.attempts_of(unit)[-1]
        if last.check_command:
            return []
        return [replace(last, check_command=result.command, exit_code=result.exit_code, output=result.output)]

    async def _why_red(self, failure: Failed) -> str:
        on_base = await self.checker.witness(CheckSpec(self.state.record.base, failure.command))
        also = ", and it failed on the base too" if isinstance(on_base, Failed) else ""
        return ". ".join([f"on the merged tree, {failure.summary}{also}", *failure.hints])
