from pathlib import Path

import click

from launcher.cli import options
from launcher.terminal import plain, say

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
    fresh: bool,
    max_usd: float | None,
    as_json: bool,
) -> int:
    """Check WORK against its materials with four roles, the first of which never sees it.

    The same command resumes a review that was interrupted. Exits 0 with no findings, 1 with findings,
    and 3 if anything was left unreviewed.
    """
    import asyncio
    import json

    from launcher.cli.signals import until_signal
    from launcher.repo.git import GitError, Repo
    from launcher.review.case import Case
    from launcher.review.folder import Folder
    from launcher.review.of_batch import lay_out
    from launcher.review.report.model import EXIT_CODES
    from launcher.review.report.render import in_brief
    from launcher.review.running import Order

    repo: Repo | None
    if batch and not (work or materials):
        repo = Repo.find()
        work, materials, out = lay_out(repo, batch, out)
    elif work and materials and not batch:
        try:
            repo = Repo.find()
        except (GitError, FileNotFoundError):  # a review needs no repository, and no git
            repo = None
    else:
        raise click.UsageError("Give WORK and --materials, or else --batch.")
    rules = options.launch_rules(repo, None, max_usd)
    folder = Folder(out or work.with_name(f"{work.stem}-review"))
    order = Order(Case.open(work, materials, authorities), folder, repo, rules, engine, fresh, say)

    signum = asyncio.run(until_signal(order.run()))
    if report := order.report:
        click.echo(json.dumps(report.model_dump(mode="json")) if as_json else in_brief(report))
        page = f"Report: {folder.path / 'report.html'}"
        click.echo(plain(page), err=as_json)
        if not all(stage.finished for stage in report.stages.values()):
            say("The same command goes on from here.")
        elif report.gaps:
            say("Every role has had its rounds. --fresh reviews the work again from the start.")
    return EXIT_CODES[report.outcome] if report and not signum else 128 + (signum or 0)
