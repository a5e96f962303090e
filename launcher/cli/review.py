import json
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from launcher.cli import options
from launcher.terminal import plain, say

if TYPE_CHECKING:
    from launcher.repo.git import Repo
    from launcher.review.case import Case
    from launcher.review.folder import Folder
    from launcher.rules import Rules

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("work", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--materials", type=_FOLDER, metavar="DIR", help="The folder that holds the work's sources.")
@click.option(
    "--authorities", type=_FOLDER, metavar="DIR", help="A folder of statutes to look citations up in."
)
@click.option(
    "--batch", metavar="ID", help="Review this batch's reports, in place of WORK and its materials."
)
@click.option(
    "--out", type=_FOLDER, metavar="DIR", help="Where to write. Default: beside WORK, as NAME-review."
)
@click.option(
    "--engine",
    type=click.Choice(["client", "api"]),
    default="client",
    show_default=True,
    help="Claude Code, or the Messages API with ANTHROPIC_API_KEY.",
)
@click.option(
    "--brief", metavar="TEXT", help="Who the client is and what matters. The baseline never sees it."
)
@click.option(
    "--as-of",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="The day whose law governs: YYYY-MM-DD.",
)
@click.option("--hide", multiple=True, metavar="GLOB", help="Keep these materials from every role.")
@click.option(
    "--show", multiple=True, metavar="GLOB", help="Let every role see these, whatever the screen says."
)
@click.option(
    "--dry-run",
    is_flag=True,
    help="List what is hidden or unreadable, and estimate the cost. Spends nothing.",
)
@click.option("--fresh", is_flag=True, help="Start again: resume nothing, and use no cached baseline.")
@options.max_usd
@options.as_json
def review(
    work: Path | None,
    materials: Path | None,
    authorities: Path | None,
    batch: str | None,
    out: Path | None,
    engine: str,
    brief: str | None,
    as_of: datetime | None,
    hide: tuple[str, ...],
    show: tuple[str, ...],
    dry_run: bool,
    fresh: bool,
    max_usd: float | None,
    as_json: bool,
) -> int:
    """Check WORK against its materials with four roles, the first of which never sees it.

    The same command resumes a review that was interrupted, and after an edit checks only what the edit
    touches. --brief, --as-of, --hide and --show hold for later runs too. Exits 0 with no findings, 1 with
    findings, and 3 if anything was left unreviewed.
    """
    from launcher.repo.git import Repo
    from launcher.review.case import Case
    from launcher.review.folder import Folder
    from launcher.review.opening import Flags

    repo: Repo | None
    with ExitStack() as stack:
        if batch and not (work or materials):
            from launcher.review.of_batch import lay_out

            repo = Repo.find()
            scratch = Path(stack.enter_context(TemporaryDirectory())) if dry_run else None
            work, materials, out = lay_out(repo, batch, out, fresh=fresh, scratch=scratch)
        elif work and materials and not batch:
            repo = _repo_if_any()
        else:
            raise click.UsageError("Give WORK and --materials, or else --batch.")
        rules = options.launch_rules(repo, None, max_usd)
        folder = Folder(out or work.with_name(f"{work.stem}-review"))
        flags = Flags(brief, as_of.date() if as_of else None, hide, show, of_code=bool(batch))
        case = Case.open(work, materials, authorities, flags.over(folder))
        flags.require_matches(case)
        case.require_sources()
        if in_force := case.options.as_flags():
            say(f"With {in_force}")
        if dry_run:
            return _preview(case, folder, rules, fresh, as_json)
        return _run(case, folder, repo, rules, engine, fresh, as_json)


def _repo_if_any() -> "Repo | None":
    from launcher.repo.git import GitError, Repo

    try:
        return Repo.find()
    except (GitError, FileNotFoundError):  # a review needs no repository, and no git
        return None


def _preview(case: "Case", folder: "Folder", rules: "Rules", fresh: bool, as_json: bool) -> int:
    from launcher.review.opening import open_review
    from launcher.review.preview import as_text, preview

    result = preview(case, open_review(case, folder, rules, fresh=fresh).review, rules)
    click.echo(json.dumps(result.model_dump(mode="json")) if as_json else as_text(result))
    return 0


def _run(
    case: "Case",
    folder: "Folder",
    repo: "Repo | None",
    rules: "Rules",
    engine: str,
    fresh: bool,
    as_json: bool,
) -> int:
    import asyncio

    from launcher.cli.signals import until_signal
    from launcher.review.report.model import EXIT_CODES
    from launcher.review.report.render import in_brief
    from launcher.review.running import Run

    run = Run(case, folder, repo, rules, engine, fresh, say)
    signum = asyncio.run(until_signal(run.run()))
    if not run.published:
        return 128 + (signum or 0)
    report = run.published.report
    click.echo(json.dumps(report.model_dump(mode="json")) if as_json else in_brief(report))
    for note in run.published.notes:
        click.echo(plain(note), err=as_json)
    if not all(stage.finished for stage in report.stages.values()):
        say("The same command goes on from here.")
    elif report.gaps:
        say("Every role has had its rounds. --fresh reviews the work again from the start.")
    return 128 + signum if signum else EXIT_CODES[report.outcome]
