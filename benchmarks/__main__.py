"""`bin/bench`"""

import re
import time
import traceback
from pathlib import Path

import click

from benchmarks import (
    batches,
    builds,
    clusters,
    cost,
    growth,
    hook,
    machine,
    reading,
    reviews,
    startup,
    steering,
    wakeups,
)
from launcher.terminal import say

PAGE = Path(__file__).parent.parent / "docs/performance.md"
ROWS = {
    "requests": wakeups.ROW,
    "cost": cost.ROW,
    "builds": builds.ROW,
    "worktrees": batches.WORKTREES,
    "stagger": batches.STAGGER,
    "scale": batches.SCALE,
    "first-request": batches.FIRST_REQUEST,
    "startup": startup.ROW,
    "hook": hook.ROW,
    "import": reading.IMPORT,
    "verify": reading.VERIFY,
    "ledger": growth.LEDGER,
    "steering": steering.ROW,
    "review": growth.REVIEW,
    "matter": reviews.ROW,
    "cluster": clusters.ROW,
}


@click.command(epilog=f"Rows: {', '.join(ROWS)}.")
@click.argument("rows", nargs=-1, type=click.Choice(list(ROWS)), metavar="[ROW]...")
@click.option("--small", is_flag=True, help="Leave out the large inputs.")
@click.option("--write", is_flag=True, help="Also put what is printed into docs/performance.md.")
def bench(rows: tuple[str, ...], small: bool, write: bool) -> None:
    """Measure launch beside its peers, and print a Markdown table for each ROW (by default, all)."""
    if small and write:
        raise click.UsageError("The page shows the large inputs too, so --write cannot go with --small.")

    def publish(name: str, text: str) -> None:
        click.echo(text)
        if write:
            part = re.compile(rf"(<!-- bench {name} -->\n).*?(<!-- end -->)", re.DOTALL)
            page, found = part.subn(lambda marks: f"{marks[1]}{text}\n{marks[2]}", PAGE.read_text("utf-8"))
            assert found == 1, f"{PAGE} needs one pair of markers for {name}"
            PAGE.write_text(page, "utf-8")

    publish("machine", machine.describe())
    failed = []
    for name in rows or ROWS:
        start = time.monotonic()
        try:
            publish(name, ROWS[name].markdown(large=not small))
        except AssertionError:
            say(traceback.format_exc())
            failed.append(name)
        say(f"[{name} took {time.monotonic() - start:.0f} s]")
    if failed:
        raise click.ClickException(f"No figures for {', '.join(failed)}: the work was not done. See above.")


bench(prog_name="bin/bench")
