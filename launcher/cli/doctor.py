"""`launch doctor`"""

import json
from typing import TYPE_CHECKING

import click

from launcher.cli import options
from launcher.terminal import plain

if TYPE_CHECKING:
    from launcher.repo.git import Repo
    from launcher.rules import Rules


@click.command()
@click.option("--online", is_flag=True, help="Also ask the real API for the pinned models and token counts.")
@options.as_json
def doctor(online: bool, as_json: bool) -> int:
    """Check the set-up, and show the model, effort and protocol that each role really sends.

    Your own client and settings run against a scripted API on this machine, so nothing is spent.
    Exits 1 if anything fails.
    """
    from launcher.doctor.examination import examine

    report = examine(_read_rules, online=online)
    click.echo(json.dumps(report.json(), indent=2) if as_json else plain(report.text()))
    return 0 if report.ok else 1


def _read_rules(repo: "Repo | None") -> tuple["Rules", list[str]]:
    """The rules and their warnings, if they pass `launch check`."""
    from launcher.guard.check import check_tree
    from launcher.guard.notes import role_notes
    from launcher.rules.loading import load_rules, working_tree

    if repo:
        check_tree(repo, working_tree(repo), before="HEAD")
    rules = load_rules(repo)
    notes = role_notes(rules)
    more = [f"{len(notes) - 3} more warnings about agent files: `launch check` lists them."] * (
        len(notes) > 3
    )
    return rules, [*rules.warnings, *notes[:3], *more]
