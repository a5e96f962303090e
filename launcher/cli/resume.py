from typing import TYPE_CHECKING

import click

from launcher.cli import options

if TYPE_CHECKING:
    from launcher.batch.workshop import Workshop
    from launcher.ledger.records import BatchRecord


@click.command()
@options.batch_id
@options.land
@options.as_json
@options.jobs
@options.max_usd
@options.no_sandbox
def resume(
    id: str | None, land: bool, as_json: bool, jobs: int | None, max_usd: float | None, no_sandbox: bool
) -> int:
    """Go on with a batch that was stopped.

    Finished units are kept, and the others continue from their saved work. ID defaults to the latest batch.
    """
    from launcher.batch import orders
    from launcher.batch.stored import find_batch
    from launcher.cli.running import run_batch
    from launcher.repo.git import Repo

    async def find(shop: "Workshop") -> "BatchRecord":
        return find_batch(shop.ledger, id)

    repo = Repo.find()
    rules = options.launch_rules(repo, jobs, max_usd)
    return run_batch(
        repo, rules, find, lambda shop, id: orders.resume(shop, id, max_usd), no_sandbox, land, as_json
    )
