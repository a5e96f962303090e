import sys
from pathlib import Path
from typing import Any

import click

from launcher.cli import options
from launcher.cli.leads import CLIENT_ARGS, LeadCommand, lead_options, start_lead
from launcher.terminal import say


@click.command(cls=LeadCommand)
@click.option("--batch", is_flag=True, help="Run one batch, with PROMPT or standard input as its goal.")
@click.option(
    "--plan", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="Run these units instead."
)
@click.option("--check", metavar="CMD", help="A command that the merged result must pass.")
@click.option("--refactor", is_flag=True, help="Behaviour stays the same, so the checks pass before too.")
@options.land
@options.as_json
@options.detach
@lead_options
def manager(
    batch: bool,
    plan: Path | None,
    check: str | None,
    refactor: bool,
    land: bool,
    as_json: bool,
    detach: bool,
    **lead: Any,
) -> int:
    """Start a manager, or run one batch and print its table.

    A batch exits 0 if DONE, 1 if FAILED, 3 if PARTIAL and 4 if UNVERIFIED.
    Without --batch, arguments after -- go to Claude Code.
    """
    if not batch:
        if plan or check or refactor or land or as_json or detach:
            raise click.UsageError("--plan, --check, --refactor, --land, --json and --detach need --batch.")
        return start_lead("manager", **lead)
    if click.get_current_context().meta[CLIENT_ARGS]:
        raise click.UsageError("A batch takes no arguments for the client: its sessions are confined.")
    if plan and lead["prompt"]:
        raise click.UsageError("Give a goal or --plan, not both.")

    from launcher.batch.orders import Orders
    from launcher.batch.plan import parse_order, read_plan, units_of
    from launcher.cli.running import How, run_batch
    from launcher.repo.git import Repo

    repo = Repo.find()
    rules = options.launch_rules(repo, lead["jobs"], lead["max_usd"], lead["cluster"])
    given: dict[str, Any] = (
        read_plan(plan) if plan else {"goal": _typed_goal() if lead["prompt"] is None else lead["prompt"]}
    )
    if check is not None:
        given["check"] = check
    if refactor:
        given["refactor"] = True
    order = parse_order(given, str(plan or "The order"))
    units = units_of(order, rules, "", under_manager=False)
    if lead["dry_run"]:
        for unit in units:
            role = rules.role(unit.role)
            click.echo(f"{unit.id}: {role.name} ({role.model}, {role.effort})")
        return 0
    how = How(lead["no_sandbox"], land, as_json, detach)
    return run_batch(repo, rules, lambda orders: orders.create(order), Orders.run, how)


def _typed_goal() -> str:
    from launcher.rules.files import LARGEST, decode

    if sys.stdin.isatty():
        say("Type the goal, then Ctrl-D.")
    return decode("standard input", sys.stdin.buffer.read(LARGEST + 1))
