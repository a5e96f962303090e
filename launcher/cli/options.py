"""Options that several commands share."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from launcher.terminal import say

if TYPE_CHECKING:
    from launcher.repo.git import Repo
    from launcher.rules import Rules

F = TypeVar("F", bound=Callable[..., Any])


def _finite(context: click.Context, parameter: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < float("inf"):
        raise click.BadParameter("give an amount above 0.")
    return value


as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
batch_id = click.argument("id", required=False)
jobs = click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Workers and checks at once.")
max_usd = click.option(
    "--max-usd", type=float, callback=_finite, metavar="X", help="Stop after spending X dollars."
)
cluster = click.option("--cluster", metavar="DIR", help='Run on this cluster; with "", on none.')
no_sandbox = click.option(
    "--no-sandbox", is_flag=True, help="Confine no worker or check. For disposable machines."
)
land = click.option(
    "--land", is_flag=True, help="Land the result, unless it is FAILED or PARTIAL, or has to be read first."
)
detach = click.option("--detach", is_flag=True, help="Print the batch's id, and run on without the terminal.")


def of_a_run(command: F) -> F:
    for option in (no_sandbox, cluster, max_usd, jobs, detach, as_json, land):
        command = option(command)
    return command


def launch_rules(
    repo: "Repo | None", jobs: int | None, max_usd: float | None, cluster: str | None = ""
) -> "Rules":
    """The rules, checked as the commit hook checks them (a rebase runs no hook), with the flags on top."""
    from launcher.client.models import set_own_prices
    from launcher.guard import checked_rules

    rules = checked_rules(repo)
    set_own_prices(rules.config.prices)
    for warning in rules.warnings:
        say(f"launch: {warning}")
    config = replace(rules.config, jobs=jobs or rules.config.jobs, max_usd=max_usd or rules.config.max_usd)
    folder = _cluster_folder(repo, cluster, config.cluster)
    return replace(rules, config=replace(config, cluster=folder, cluster_jobs=jobs))


def _cluster_folder(repo: "Repo | None", flag: str | None, setting: str | None) -> str | None:
    """A flag's path starts at the current folder, and a setting's at the repository's root."""
    if flag is None and setting and repo:
        path = repo.root / os.path.expanduser(setting)
    elif flag:
        path = Path(flag).absolute()
    else:
        return None
    from launcher.cluster.folder import Folder

    return str(Folder.open(path).path)
