"""Run a batch's checks on what is about to be landed, where that is not the tree on which they passed."""

from collections.abc import Sequence

from launcher.batch.checks import Checker
from launcher.batch.landing import CheckFailed
from launcher.errors import LaunchError
from launcher.execute.results import Failed
from launcher.execute.specs import CheckSpec, Executor
from launcher.ledger.records import BatchRecord
from launcher.ledger.store import Ledger
from launcher.redaction import REDACTED
from launcher.wording import tail


async def require_passing(
    executor: Executor, ledger: Ledger, batch: BatchRecord, commit: str, commands: Sequence[str]
) -> None:
    checker = Checker(executor, ledger, batch.id)
    for command in commands:
        if REDACTED in command:
            raise LaunchError(f"Nothing was landed. `{command}` held a secret, so it cannot run again.")
        executor.require_ready()
        result = await checker.verdict(CheckSpec(commit, command))
        if isinstance(result, Failed):
            raise CheckFailed(f"On what would be landed, {result.summary}.\n\n{tail(result.output, 2000)}")
