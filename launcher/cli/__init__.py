"""The command line: one thin module per command, imported only when it is asked for."""

import errno
import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from launcher import crashes
from launcher.errors import LaunchError
from launcher.repo.git import forget_inherited_repository
from launcher.terminal import discard, say

COMMANDS = (
    *("coordinator", "manager", "session"),
    *("status", "logs", "diff", "tell", "stop", "open", "retry", "resume", "land", "clean"),
    *("init", "roles", "check", "hooks", "trust", "cluster"),
    *("audit", "doctor", "demo"),
    *("review", "rule", "sign", "verify"),
)


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"launcher.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            code = super().invoke(ctx)
            print(end="", flush=True)
        except BrokenPipeError:  # as after `| head`. click would exit 1, which means FAILED here.
            discard(sys.stdout)
            return 141
        return code


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="git-launch")
@click.pass_context
def launch(context: click.Context) -> None:
    """Start Claude Code sessions from rules kept in git, and enforce those rules in code."""
    if context.invoked_subcommand != "check":  # which git's hook runs, on the index that the hook names
        forget_inherited_repository()


def main() -> None:
    gc.set_threshold(50_000)  # by default, a tenth of the start goes to searching new modules for garbage
    _allow_any_text()
    exit_code = _run()
    for line in crashes.reported:
        say(f"launch: {line}")
    sys.exit(crashes.EXIT_CODE if crashes.reported else exit_code)


def _run() -> int | None:
    """The error boundary. A command returns its exit code, or None for 0."""
    try:
        exit_code: int | None = launch.main(prog_name="launch", standalone_mode=False)
    except click.ClickException as error:
        error.show()
    except click.Abort:
        return 130
    except LaunchError as error:
        say(f"launch: {error}")
    except OSError as error:
        if error.errno == errno.ENOSPC:
            say(f"launch: {error}. Free some space; `launch clean` removes idle worktrees.")
        else:
            say(f"launch: {error}")
    except Exception as error:
        crashes.report(error)
    else:
        return exit_code
    return 2


def _allow_any_text() -> None:
    """In an ASCII locale Python cannot pass Chinese to git or a shell, and only a new start changes that."""
    if sys.getfilesystemencoding() == "ascii":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
