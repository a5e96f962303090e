"""docs/commands.md, made from `--help`. Run this module to rewrite it."""

import inspect
import re
import textwrap
from collections import Counter

import click

from launcher.cli import launch
from tests.support import PROJECT

PAGE = PROJECT / "docs/commands.md"
OPENING = """\
# Commands

This page is generated from `--help`. For completion in bash, add
`eval "$(_LAUNCH_COMPLETE=bash_source launch)"` to your profile; zsh and fish work alike.

`ID` may be `latest`, which is the default, and `UNIT` may be `goal/unit`.
Several commands share these options:
"""
SAID_IN_THE_OPENING = " ID defaults to the latest batch."


def commands(parent):
    """The context of each command that does something itself."""
    for name in parent.command.list_commands(parent):
        context = click.Context(parent.command.get_command(parent, name), parent, name)
        if isinstance(context.command, click.Group):
            yield from commands(context)
        else:
            yield context


def options(context):
    """Each as its spelling and its help."""
    given = [each for each in context.command.params if isinstance(each, click.Option)]
    return [option.get_help_record(context) for option in given if not option.hidden]


def listed(records):
    return "".join(f"- `{spelling}`: {' '.join(help.split())}\n" for spelling, help in records)


def section(context, shared):
    arguments = [piece for piece in context.command.collect_usage_pieces(context) if piece != "[OPTIONS]"]
    usage = " ".join([context.command_path, *arguments])
    text = " ".join(inspect.cleandoc(context.command.help).split()).replace(SAID_IN_THE_OPENING, "")
    taken = [spelling for spelling, help in options(context) if (spelling, help) in shared]
    if taken:
        flags = [re.search(r"--[\w-]+", spelling)[0] for spelling in taken]
        text += f" Takes `{' '.join(flags)}`."
    own = listed(record for record in options(context) if record not in shared)
    paragraph = textwrap.fill(text, 120, break_on_hyphens=False)
    return "\n".join(filter(None, [f"## `{usage}`\n", f"{paragraph}\n", own]))


def reference():
    contexts = list(commands(click.Context(launch, info_name="launch")))
    uses = Counter(record for context in contexts for record in options(context))
    shared = [record for record, count in uses.items() if count > 2]
    return "\n".join([OPENING, listed(shared), *(section(context, shared) for context in contexts)])


if __name__ == "__main__":
    PAGE.write_text(reference())
