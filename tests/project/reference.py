"""docs/commands.md, made from `--help`. Run this module to rewrite it."""

import click

from launcher.cli import launch
from tests.support import PROJECT

PAGE = PROJECT / "docs/commands.md"


def sections(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"
    for child in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from sections(command.get_command(context, child), child, context)


def reference():
    opening = (
        "# Commands\n\nThis page is generated from `--help`. For completion in bash, add\n"
        '`eval "$(_LAUNCH_COMPLETE=bash_source launch)"` to your profile; zsh and fish work alike.\n'
    )
    return "\n".join([opening, *sections(launch, "launch")])


if __name__ == "__main__":
    PAGE.write_text(reference())
