"""A batch's result, or the part of it that some units made, in the shape that is landed."""

from collections.abc import Sequence

from launcher.batch import given_tests, merging
from launcher.batch.merging import steps_of
from launcher.batch.unit_report import find_unit
from launcher.errors import LaunchError
from launcher.landing.result import Patch, Result, patches_between
from launcher.ledger.records import BatchRecord, UnitRecord
from launcher.ledger.store import Ledger
from launcher.repo.commits import merge, timeless_commit
from launcher.repo.git import Repo
from launcher.repo.snapshot import Base
from launcher.wording import listing


def result_with(repo: Repo, ledger: Ledger, batch: BatchRecord, tip: str, landed: str | None) -> Result:
    given = given_tests.as_given(repo, ledger.find(UnitRecord, batch=batch.id))
    base = Base(batch.base, batch.head, batch.branch)
    return Result(base, tip, patches_between(repo, batch.base, tip), landed, given)


def units_named(ledger: Ledger, batch: BatchRecord, names: Sequence[str]) -> list[UnitRecord]:
    units = [find_unit(ledger, batch.id, name) for name in names]
    for unit in units:
        if not unit.commit_id:
            raise LaunchError(f"`{unit.id}` has no work in the result: it is {unit.status}.")
    return units


def part(repo: Repo, ledger: Ledger, batch: BatchRecord, units: Sequence[UnitRecord], onto: str) -> str:
    """A commit that adds just these units' work to `onto`, in the order in which it was merged."""
    for patch in _patches_of(repo, ledger, batch, units):
        merged = merge(repo, patch.old, onto, patch.new)
        if merged.conflicts:
            raise LaunchError(
                "Nothing was landed. This part builds on what other units did in "
                f"{listing(merged.conflicts)}. Name those too."
            )
        onto = timeless_commit(repo, merged.tree, onto, patch.message)
    return merging.keep(repo, batch, onto)


def checks_of(ledger: Ledger, units: Sequence[UnitRecord]) -> list[str]:
    """The units' own checks, and those of the rows under them."""
    rows = [
        row for unit in units if unit.inner_batch for row in ledger.find(UnitRecord, batch=unit.inner_batch)
    ]
    return [unit.check_command for unit in (*units, *rows) if unit.check_command and unit.commit_id]


def _patches_of(repo: Repo, ledger: Ledger, top: BatchRecord, units: Sequence[UnitRecord]) -> list[Patch]:
    # A goal that is chosen brings its rows with it.
    brought = {unit.inner_batch for unit in units}
    chosen = {(unit.batch, unit.id) for unit in units if unit.batch not in brought}
    patches = []
    for batch in (top, *ledger.find(BatchRecord, parent=top.id)):
        commits = merging.history(batch)
        steps = [step for id, unit in chosen if id == batch.id for step in steps_of(batch, unit)]
        for step in sorted(steps):
            patches += patches_between(repo, commits[step], commits[step + 1])
    return patches
