"""What `coordinator`, `manager` and `session` have in common."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

import click

from launcher.cli import options
from launcher.terminal import plain

if TYPE_CHECKING:
    from launcher.session.lead import Lead

CLIENT_ARGS = "launch.client_args"


class LeadCommand(click.Command):
    """Keeps what follows `--` for the client, so that none of it is taken for PROMPT."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ours = args.index("--") if "--" in args else len(args)
        ctx.meta[CLIENT_ARGS] = args[ours + 1 :]
        try:
            return super().parse_args(ctx, args[:ours])
        except click.NoSuchOption as error:
            ctx.fail(f"{error.format_message()} Options for Claude Code go after `--`.")

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- CLIENT_ARGS]"]


def lead_options(command: options.F) -> options.F:
    for option in (
        options.no_sandbox,
        options.cluster,
        options.max_usd,
        options.jobs,
        click.option("--dry-run", is_flag=True, help="Show what would start, and start nothing."),
        click.option("-p", "--print", "headless", is_flag=True, help="Answer PROMPT and exit."),
        click.argument("prompt", required=False),
    ):
        command = option(command)
    return command


def start_lead(
    role: str,
    prompt: str | None,
    headless: bool,
    dry_run: bool,
    jobs: int | None,
    max_usd: float | None,
    cluster: str | None,
    no_sandbox: bool,
) -> int:
    from launcher.client.binary import find_client
    from launcher.client.passthrough import read_passthrough
    from launcher.client.user_settings import user_settings
    from launcher.repo.git import Repo
    from launcher.session.lead import Lead, started
    from launcher.session.runtime import Runtime

    given = read_passthrough(["-p"] * headless + click.get_current_context().meta[CLIENT_ARGS])
    if given.has("-h", "--help", "-v", "--version") and not dry_run:  # no session: nothing to serve or record
        os.execv(find_client(), [find_client(), *given.options.args])
    repo = Repo.find()
    rules = options.launch_rules(repo, jobs, max_usd, cluster)
    lead = Lead(rules, rules.role(role), prompt, given, user_settings(repo.root))
    if dry_run:
        click.echo(plain(_describe(lead)))
        return 0
    with Runtime() as runtime, started(lead, runtime, token := runtime.token()) as process:
        import asyncio

        from launcher.batch.lead import serve

        asyncio.run(serve(lead, process, runtime, token, repo, sandboxed=not no_sandbox))
    return process.exit_code


def _describe(lead: "Lead") -> str:
    """The files' contents are only named: the user's settings and servers may hold secrets."""
    from launcher.session.runtime import Token

    command = lead.command("", Token("", Path("PRIVATE")))
    protocol = lead.rules.protocol_of(lead.role)
    facts = {
        "role": f"{lead.role.name} ({lead.role.path})",
        "model": lead.role.model,
        "effort": lead.role.effort,
        "protocol": f"{protocol.version} ({protocol.path})" if protocol else "none",
        "settings": ", ".join(dict.fromkeys([*lead.given.options.settings, "env", "hooks"])),
        "servers": ", ".join([*lead.given.options.servers, *["launch"] * lead.role.dispatches]) or "none",
        "command": shlex.join(command.argv),
    }
    return "".join(f"{name + ':':<10}{fact}\n" for name, fact in facts.items()) + f"\n{lead.system_prompt}"
