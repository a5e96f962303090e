from typing import Any

import click

from launcher.cli import options


@click.command()
@options.batch_id
@options.of_a_run
def resume(id: str | None, jobs: int | None, max_usd: float | None, cluster: str | None, **how: Any) -> int:
    """Go on with a batch that was stopped.

    Finished units are kept, and the others continue from their saved work. ID defaults to the latest batch.
    """
    from launcher.batch.opening import users_checkout
    from launcher.cli.running import How, run_batch

    repo = users_checkout()
    return run_batch(
        repo,
        options.launch_rules(repo, jobs, max_usd, cluster),
        lambda orders: orders.find(id),
        lambda orders, found: orders.resume(found, max_usd),
        How(**how),
    )
