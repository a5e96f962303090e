"""`launch audit --html`: one page, with no script and nothing to fetch."""

import time
from pathlib import Path

import jinja2

from launcher.ledger.audit import Audit
from launcher.ledger.sections import sections
from launcher.ledger.store import Ledger
from launcher.ledger.timeline import timeline
from launcher.terminal import plain
from launcher.wording import date, dollars

ROWS = 100
BATCHES = 200
_OPEN_BATCHES = 5


def page(ledger: Ledger, audit: Audit, name: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"date": date, "dollars": dollars, "duration": _duration}
    [(batches,)] = ledger.query("SELECT count(*) FROM batches WHERE parent IS NULL")
    html = environment.get_template("page.html").render(
        name=name,
        now=time.time(),
        sections=sections(audit, ROWS),
        timelines=[timeline(ledger, batch) for batch in ledger.latest_batches(BATCHES)],
        batches=batches,
        open_batches=_OPEN_BATCHES,
    )
    return plain(html)


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"
