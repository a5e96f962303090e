"""Find the merge that broke a check."""

from collections.abc import Sequence

from launcher.batch import merging
from launcher.batch.checks import Checker
from launcher.batch.state import BatchState
from launcher.execute.results import Failed, Passed
from launcher.execute.specs import CheckSpec
from launcher.ledger.records import Status, UnitRecord
from launcher.repo.git import Repo
from launcher.session.process import in_thread


async def culprit(
    repo: Repo, state: BatchState, checker: Checker, command: str, owners: Sequence[UnitRecord]
) -> UnitRecord | None:
    """The unit whose merge first broke a check that fails on the tip. `owners` have it as their own."""
    batch = state.record
    passed_at = [steps[-1] for owner in owners if (steps := state.steps_of(owner))]
    if not batch.merges:
        return None
    if not passed_at and isinstance(await checker.witness(CheckSpec(batch.base, command)), Failed):
        return None
    mended = {unit.id for unit in state.units.values() if unit.repairs or unit.status is Status.FAILED}
    low, high = min(passed_at, default=0), len(batch.merges) - 1
    while low < high:
        middle = (low + high) // 2
        commit = await in_thread(merging.as_of, repo, batch, middle, mended)
        if isinstance(await checker.verdict(CheckSpec(commit, command)), Passed):
            low = middle + 1
        else:
            high = middle
    unit = state.units.get(batch.merges[low].unit)
    return unit if unit and unit.status is not Status.FAILED else None
