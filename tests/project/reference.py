"""docs/commands.md, made from `--help`. Run this module to rewrite it."""

import re

import click

from launcher.cli import launch
from tests.support import PROJECT

PAGE = PROJECT / "docs/commands.md"


def sections(command, name, parent=None):
    context = click.Context(command, parent, name, terminal_width=100, **command.context_settings)
    if parent:  # the list of commands would only repeat each one's first line
        text = re.sub(r"(\n\nOptions:)?\n  -h, --help .*", "", command.get_help(context))
        yield f"## {context.command_path}\n\n```text\n{text}\n```\n"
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
