"""`launch audit`: what ran, what it cost, and who broke the rules."""

import json
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import click

from launcher.repo.git import Repo
from launcher.terminal import plain, say

if TYPE_CHECKING:
    from launcher.ledger.importing import Imported
    from launcher.ledger.store import Ledger

_ROWS = 20


@click.command()
@click.option("--sql", metavar="QUERY", help="Run one read-only query instead of the report.")
@click.option("--protocol", metavar="ID", help="Print the protocol of a session, a batch or a version.")
@click.option("--html", type=click.Path(dir_okay=False, path_type=Path), help="Write the report as one page.")
@click.option(
    "--import", "importing", is_flag=True, help="First read this repository's Claude Code transcripts."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def audit(sql: str | None, protocol: str | None, html: Path | None, importing: bool, as_json: bool) -> None:
    """Show violations, cost, first-try pass rates and wake-ups."""
    from launcher.ledger.store import Ledger

    if sum(option is not None for option in (sql, protocol, html)) > 1:
        raise click.UsageError("Give only one of --sql, --protocol and --html.")
    if any(option is not None and not option.strip() for option in (sql, protocol)):
        raise click.UsageError("--sql and --protocol cannot be empty.")
    repo = Repo.find()
    with closing(Ledger.open(repo)) as ledger:
        imported = _import(ledger, repo) if importing else None
        if sql:
            _query(ledger, sql, as_json)
        elif protocol:
            _protocol(ledger, protocol.strip(), as_json)
        else:
            _report(ledger, repo, html, imported, as_json)


def _import(ledger: "Ledger", repo: Repo) -> "Imported":
    from launcher.client.models import set_own_prices
    from launcher.client.transcript_files import projects_folder
    from launcher.ledger.importing import import_transcripts
    from launcher.rules.loading import read_config, working_tree

    set_own_prices(read_config(working_tree(repo)).prices)
    imported = import_transcripts(ledger, repo)
    say(
        f"Read {imported.transcripts:,} new or changed transcripts in {projects_folder()}: "
        f"{imported.sessions:,} new sessions, {imported.requests:,} new requests."
    )
    if imported.unreadable_lines:
        say(f"Lines skipped as cut or of an unknown shape: {imported.unreadable_lines:,}.")
    for problem in imported.unreadable_files:
        say(f"Skipped {problem}.")
    return imported


def _query(ledger: "Ledger", statement: str, as_json: bool) -> None:
    from launcher.ledger.queries import read_only
    from launcher.ledger.text import rows_text

    rows = read_only(ledger, statement)
    if as_json:
        print(json.dumps(rows))
    elif rows:
        print(rows_text(rows))
    else:
        say("No rows.")


def _protocol(ledger: "Ledger", key: str, as_json: bool) -> None:
    from launcher.ledger.queries import protocol_of

    protocol = protocol_of(ledger, key)
    if as_json:
        print(json.dumps(vars(protocol)))
    else:
        sys.stdout.write(plain(protocol.text) if sys.stdout.isatty() else protocol.text)


def _report(
    ledger: "Ledger", repo: Repo, html: Path | None, imported: "Imported | None", as_json: bool
) -> None:
    from launcher.ledger.audit import audit
    from launcher.ledger.sections import sections
    from launcher.ledger.text import section_text

    report = audit(ledger)
    if html:
        from launcher.ledger.page import page

        html.write_text(page(ledger, report, repo.root.name), encoding="utf-8")
        say(f"Wrote {html}.")
    if as_json:
        print(json.dumps(vars(report) | ({"imported": imported} if imported else {}), default=vars))
    elif not report.cost_by_role and not report.violations:
        print("The ledger is empty." + " `launch audit --import` reads your past sessions." * (not imported))
    elif not html:
        parts = (
            f"{click.style(part.title, bold=True)}\n{section_text(part)}" for part in sections(report, _ROWS)
        )
        click.echo("\n\n".join(parts))
