from typing import Any

import click

from launcher.cli.leads import LeadCommand, lead_options, start_lead


@click.command(cls=LeadCommand)
@lead_options
def coordinator(**options: Any) -> int:
    """Start a coordinator, which orders goals and units.

    Arguments after -- go to Claude Code, as in `launch coordinator -- --continue`.
    """
    return start_lead("coordinator", **options)
