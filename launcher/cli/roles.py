"""`launch roles`"""

import json

import click

from launcher.terminal import plain, say


@click.command()
@click.option("--json", "as_json", is_flag=True, help="Print a list of objects.")
def roles(as_json: bool) -> None:
    """List the roles, each with its model, effort, tools and file."""
    from launcher.client.left_out import left_out
    from launcher.guard.notes import role_notes
    from launcher.repo.git import Repo
    from launcher.rules import load_rules

    repo = Repo.find()
    rules = load_rules(repo)
    for note in role_notes(rules):
        say(f"warning: {note}")
    for note in left_out(rules.roles(), repo.root):
        say(f"note: {note}")
    if as_json:
        keys = ("name", "model", "effort", "tools", "path")
        click.echo(
            json.dumps([{key: getattr(role, key) for key in keys} for role in rules.roles()], indent=2)
        )
        return

    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(
        *(Column(name, overflow="fold") for name in ("Role", "Model", "Effort", "Tools", "From")),
        box=None,
        pad_edge=False,
    )
    for role in rules.roles():
        tools = "all" if role.tools is None else ", ".join(role.tools) or "none"
        if role.disallowed_tools:
            tools += f", but not {', '.join(role.disallowed_tools)}"
        source = "packaged" if role.path in rules.catalog.packaged.files else role.path
        table.add_row(*(Text(plain(cell)) for cell in (role.name, role.model, role.effort, tools, source)))
    console = Console()
    if not console.is_terminal:
        console.width = 1000  # one role a line, for grep
    with console.capture() as shown:  # rich would exit 1 by itself on a closed pipe
        console.print(table)
    click.echo(shown.get(), nl=False)
