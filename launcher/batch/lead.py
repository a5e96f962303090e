"""Serve a lead for as long as its client runs: its hooks, and the tools that open and land batches."""

import asyncio
from contextlib import AsyncExitStack, closing
from uuid import uuid4

from launcher.batch.lead_tools import LeadTools
from launcher.batch.machines import Machines, machines_for
from launcher.batch.orders import Orders
from launcher.batch.table import Table
from launcher.ledger.records import BatchRecord, SessionRecord
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from launcher.rules import Rules
from launcher.session.budget import call_limit
from launcher.session.host import Host
from launcher.session.lead import NO_HOOKS, Lead, LeadProcess
from launcher.session.runtime import Runtime, Token
from launcher.session.session import LeadSession, new_record
from launcher.session.tools import AnyTool, Consent
from launcher.terminal import say


async def serve(
    lead: Lead, process: LeadProcess, runtime: Runtime, token: Token, repo: Repo, *, sandboxed: bool
) -> None:
    with closing(Ledger.open(repo)) as ledger:
        record = new_record(ledger, lead.rules, lead.role, str(uuid4()))
        record.interactive, record.started = not lead.given.headless, process.started
        async with Host(runtime, ledger).serving() as host, AsyncExitStack() as stack:
            its_tools = []
            if lead.role.dispatches:
                opening = machines_for(runtime, repo, lead.rules.config, sandboxed=sandboxed)
                machines = await stack.enter_async_context(opening)
                its_tools = _tools(host, repo, lead.rules, machines, record, sandboxed=sandboxed)
            session = LeadSession(ledger, record, its_tools, call_limit(record.tier, lead.rules.limits))
            with host.admit(session, token):
                await asyncio.to_thread(process.client.wait)
                await session.close("stopped" if session.calls.exceeded else f"exit {process.exit_code}")
        if not (session.heard or process.exit_code or lead.hooks_warning):
            say(f"launch: no hook arrived: see disableAllHooks and allowManagedHooksOnly. {NO_HOOKS}")
        if session.calls.exceeded:
            say(f"launch: the {lead.role.name} was stopped: {session.calls.cause}.")
        for batch in ledger.find(BatchRecord, dispatcher=record.id):
            if Table.read(ledger, batch).resumable:
                say(f"launch: batch {batch.id} is unfinished. `launch resume {batch.id}` goes on with it.")


def _tools(
    host: Host, repo: Repo, rules: Rules, machines: Machines, lead: SessionRecord, *, sandboxed: bool
) -> list[AnyTool]:
    ledger = host.ledger
    orders = Orders(host, repo, rules, machines)

    return LeadTools(repo, ledger, rules, machines.home, orders, lead).all(
        Consent.SANDBOXED if sandboxed else Consent.ASK
    )
