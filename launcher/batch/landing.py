"""Land a batch or take a landing back, record it, and say what came of it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from launcher.batch import parts
from launcher.batch.stored import exclusive, landing_ref, tip_to_land
from launcher.batch.table import Table
from launcher.errors import LaunchError
from launcher.landing.branch import BranchPlan, land_on_branch, plan_for_branch
from launcher.landing.checkout import CheckoutPlan, land_in_checkout, plan_for_checkout
from launcher.landing.filters import filtered
from launcher.landing.result import Refusal, Result, trees_of
from launcher.landing.undo import undo_in_checkout, undo_on_branch
from launcher.ledger.records import BatchRecord, CheckRecord, LandingRecord, Status, UnitRecord
from launcher.ledger.store import Ledger
from launcher.locks import Lock
from launcher.repo.commits import changes, commit_tree, resolve, timeless_commit
from launcher.repo.files import explained
from launcher.repo.git import Repo
from launcher.repo.refs import set_private_ref
from launcher.repo.snapshot import Base
from launcher.wording import counted, listing

Recheck = Callable[[BatchRecord, str, Sequence[str]], None]
"""Runs checks on a commit, and raises unless they all pass."""


class CheckFailed(LaunchError):
    pass


@dataclass(frozen=True)
class Wish:
    units: Sequence[str] = ()
    """Only their work; by default all."""
    branch: str | None = None
    message: str | None = None

    def __post_init__(self) -> None:
        # As from an unset shell variable. Without its branch, the result would enter the checkout.
        for name, text in (("branch", self.branch), ("message", self.message)):
            if text is not None and not text.strip():
                raise LaunchError(f"Nothing was landed: the {name} is empty.")


@dataclass(frozen=True)
class Landing:
    repo: Repo
    ledger: Ledger
    batch: BatchRecord

    def land(self, wish: Wish, recheck: Recheck) -> str:
        repo, batch = self.repo, self.batch
        with exclusive(repo, batch.id), explained(repo.root):
            units = parts.units_named(self.ledger, batch, wish.units)
            branch = None if wish.branch == repo.git("branch", "--show-current") else wish.branch
            earlier = self._last_on(branch) if branch else batch.landed
            tip = self._tip(units, earlier)
            # A goal that failed takes back nothing that was landed while it was stopped.
            if tip == batch.base:
                return self._with_status(f"Batch {batch.id} has nothing new to land.")
            result = filtered(repo, parts.result_with(repo, self.ledger, batch, tip, earlier))
            plan = self._plan(result, wish, branch)
            if plan.files and (units or self._has_moved(result, plan)):
                self._recheck(plan, units, recheck)
            with Lock.wait_for(repo.data_dir / "land.lock"):
                said = self._carry_out(plan, tip, wish.message)
        return self._with_status(said) if not units else said

    def about(self, wish: Wish) -> str:
        """What a person needs to know to allow it."""
        table = Table.read(self.ledger, self.batch)
        tip = self._tip(parts.units_named(self.ledger, self.batch, wish.units), None)
        files = [change.path for change in changes(self.repo, self.batch.base, tip)]
        why = f" ({table.shortfall})" if table.shortfall else ""
        changed = f"{'This part' if wish.units else 'It'} changes {counted(len(files), 'file')}"
        return f"Batch {self.batch.id} is {table.status}{why}. {changed}: {listing(files, 20)}"

    def undo(self) -> str:
        repo, batch = self.repo, self.batch
        with exclusive(repo, batch.id), explained(repo.root), Lock.wait_for(repo.data_dir / "land.lock"):
            last = self.ledger.latest(LandingRecord, batch=batch.id, undone=False)
            if last is None:
                raise LaunchError(f"Batch {batch.id} has no recorded landing to take back.")
            if last.files_after is None:
                assert last.branch and last.head_after
                how = undo_on_branch(repo, last.branch, last.head_before, last.head_after)
            else:
                how = self._undo_in_checkout(last, last.files_after)
                batch = replace(batch, landed=last.landed_before)
            self.ledger.save(replace(last, undone=True), batch)
        return f"Took back the landing of batch {batch.id}: {how}. You can land it again."

    def _tip(self, units: Sequence[UnitRecord], earlier: str | None) -> str:
        tip = tip_to_land(self.repo, self.batch)
        if not units:
            return tip
        return parts.part(self.repo, self.ledger, self.batch, units, earlier or self.batch.base)

    def _last_on(self, branch: str) -> str | None:
        last = self.ledger.latest(
            LandingRecord, batch=self.batch.id, branch=branch, files_after=None, undone=False
        )
        return last.commit_id if last else None

    def _plan(self, result: Result, wish: Wish, branch: str | None) -> BranchPlan | CheckoutPlan:
        if branch:
            return plan_for_branch(self.repo, result, branch)
        if wish.branch:  # the user has named the branch that is checked out
            result = replace(result, base=replace(result.base, branch=wish.branch))
        return plan_for_checkout(self.repo, result)

    def _has_moved(self, result: Result, plan: BranchPlan | CheckoutPlan) -> bool:
        """Whether what is landed rests on other commits than those on which the checks passed."""
        if isinstance(plan, CheckoutPlan) and plan.now.head == self.batch.head:
            return False
        return bool(changes(self.repo, result.tip, plan.tree))

    def _recheck(
        self, plan: BranchPlan | CheckoutPlan, units: Sequence[UnitRecord], recheck: Recheck
    ) -> None:
        commands = [command for command in self._checks(units) if not self._has_passed(command, plan.tree)]
        if not commands:
            return
        commit = timeless_commit(self.repo, plan.tree, self.batch.base, "A tree to land")
        set_private_ref(self.repo, landing_ref(self.batch.id, "checked"), commit)
        try:
            recheck(self.batch, commit, commands)
        except CheckFailed as failure:
            raise Refusal(str(failure).rstrip(), _way_past_check(plan, units)) from failure

    def _has_passed(self, command: str, tree: str) -> bool:
        """A unit that started from the base has been checked by itself already."""
        passes = self.ledger.find(CheckRecord, batch=self.batch.id, command=command, exit_code=0)
        return tree in trees_of(self.repo, {run.commit_id for run in passes}).values()

    def _checks(self, units: Sequence[UnitRecord]) -> list[str]:
        """For a part: its own, and those that passed on the base. Otherwise all that passed at the end."""
        batch = self.batch
        commit = batch.base if units else tip_to_land(self.repo, batch)
        passed = self.ledger.find(CheckRecord, batch=batch.id, commit_id=commit, exit_code=0)
        return list(dict.fromkeys([*parts.checks_of(self.ledger, units), *(run.command for run in passed)]))

    def _carry_out(self, plan: BranchPlan | CheckoutPlan, tip: str, message: str | None) -> str:
        repo, batch = self.repo, self.batch
        if not plan.files:
            if isinstance(plan, CheckoutPlan):
                self.ledger.save(replace(batch, landed=tip))
            return f"Batch {batch.id} has nothing new to land."
        number = len(self.ledger.find(LandingRecord, batch=batch.id)) + 1
        record = LandingRecord(batch.id, number, tip, landed_before=batch.landed)
        files = counted(len(plan.files), "file")
        if isinstance(plan, BranchPlan):
            commits = land_on_branch(repo, plan, message)
            made = resolve(repo, f"refs/heads/{plan.name}")
            self.ledger.save(replace(record, branch=plan.name, head_before=plan.was, head_after=made))
            return (
                f"Landed batch {batch.id} on {plan.name}: {files} changed, as {counted(commits, 'commit')}."
            )
        files_after = commit_tree(repo, plan.tree, plan.now.commit, "The checkout after a landing")
        set_private_ref(repo, landing_ref(batch.id, str(number)), files_after)
        commits = land_in_checkout(repo, plan, message)
        record = replace(record, branch=plan.now.branch, head_before=plan.now.head, files_after=files_after)
        self.ledger.save(replace(record, head_after=resolve(repo, "HEAD")), replace(batch, landed=tip))
        how = f"as {counted(commits, 'commit')}" if commits else "as uncommitted changes"
        kept = f" Not deleted, because git has no copy: {listing(plan.kept)}." if plan.kept else ""
        return f"Landed batch {batch.id}: {files} changed, {how}.{kept}"

    def _undo_in_checkout(self, last: LandingRecord, files_after: str) -> str:
        files_before = resolve(self.repo, f"{files_after}^")
        if files_before is None:
            raise LaunchError(f"Batch {self.batch.id} was cleaned, so its landing cannot be taken back.")
        before = Base(files_before, last.head_before, last.branch)
        after = Base(files_after, last.head_after, last.branch)
        return undo_in_checkout(self.repo, before, after, f"Revert batch {self.batch.id}")

    def _with_status(self, said: str) -> str:
        table = Table.read(self.ledger, self.batch)
        if table.status is Status.DONE:
            return said
        return f"{said} The batch is {table.status}: {table.shortfall}."


def _way_past_check(plan: BranchPlan | CheckoutPlan, units: Sequence[UnitRecord]) -> str:
    if units:
        return "If this part needs the work of other units, name those too."
    if isinstance(plan, BranchPlan):
        return "If the work needs files that were uncommitted when it began, commit them and land again."
    return "Your branch has moved. Add `--branch NAME` to put the result where the batch started."
