from pathlib import Path
from typing import Literal

import click

from launcher.terminal import plain, say
from launcher.wording import cut


@click.command()
@click.argument("folder", metavar="DIR", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("finding")
@click.argument("decision", type=click.Choice(["keep", "dismiss"]))
@click.option("--reason", required=True, metavar="TEXT", help="Why. The report shows it beside the model's.")
@click.option("--name", help="Rule as this. Default: your name in git, or else that of your account.")
def rule(
    folder: Path, finding: str, decision: Literal["keep", "dismiss"], reason: str, name: str | None
) -> None:
    """Keep or dismiss FINDING, such as F3, of the review in DIR.

    Your ruling overrides the roles', and holds in later drafts for as long as the passage is unchanged.
    """
    from launcher.review import ruling
    from launcher.review.folder import Folder

    with Folder(folder).locked() as review:
        ruled = ruling.rule(review, finding, decision, reason, name)
    done = "kept" if decision == "keep" else "dismissed"
    click.echo(plain(f"{ruled.finding.id} is {done}: {cut(' '.join(ruled.finding.text.split()), 200)}"))
    for note in ruled.notes:
        say(note)
