from typing import Any

import click

from launcher.cli.leads import LeadCommand, lead_options, start_lead


@click.command(cls=LeadCommand)
@click.argument("role")
@lead_options
def session(role: str, **options: Any) -> int:
    """Start a session in any ROLE, with its model and effort.

    `launch roles` lists them. Arguments after -- go to Claude Code.
    """
    return start_lead(role, **options)
