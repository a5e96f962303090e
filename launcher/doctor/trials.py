"""Start each probe with the code that launches it, and keep what reaches the scripted API."""

import asyncio
import os
import tempfile
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from uuid import uuid4

from launcher.batch import tools
from launcher.batch.plan import Units
from launcher.client.command import TOOL_PREFIX
from launcher.client.options import Options
from launcher.client.passthrough import Passthrough
from launcher.client.stream import Outcome
from launcher.client.user_settings import SettingsFile, user_settings
from launcher.doctor.diversion import diverted, for_a_lead
from launcher.doctor.probes import Probe, Way, probes
from launcher.doctor.self_test import scratch_repo
from launcher.errors import LaunchError
from launcher.ledger.store import Ledger
from launcher.rehearsal.api import ScriptedApi
from launcher.rehearsal.script import Request
from launcher.repo.git import Repo
from launcher.review.engines.client import bare
from launcher.rules import Role, Rules
from launcher.sandbox import Sandbox
from launcher.session.budget import Budget
from launcher.session.host import Host
from launcher.session.lead import Lead
from launcher.session.process import spawn, together
from launcher.session.runtime import Runtime
from launcher.session.session import Session, new_record
from launcher.session.tools import AnyTool
from launcher.session.turn import Turn

_PROMPT = "This is launch doctor. Say hello."
_SECONDS = 60


@dataclass(frozen=True)
class Trial:
    probe: Probe
    request: Request | None
    hooks_arrived: bool
    tools_served: list[str]
    complaint: str
    """What the client said, in case it made no request."""


def run_trials(repo: Repo | None, rules: Rules, *, sandboxed: bool) -> list[Trial]:
    async def main() -> list[Trial]:
        async with Host(runtime, ledger).serving() as host:
            slots = asyncio.Semaphore(min(os.cpu_count() or 1, 8) + 1)
            runner = _Runner(host, rules, settings, sandbox, scratch, slots)
            return await together(map(runner.run, probes(rules)))

    import_module("launcher.session.tool_server")  # now, or on a slow machine our tools would seem lost
    settings = user_settings(repo.root if repo else None)
    with (
        tempfile.TemporaryDirectory(prefix="launch-doctor-") as folder,
        closing(Ledger.open(None)) as ledger,
        Runtime() as runtime,
        scratch_repo() as empty,
    ):
        scratch = Path(folder).resolve()
        sandbox = Sandbox(repo or empty, rules.config.sandbox, enabled=sandboxed)
        return asyncio.run(main())


@dataclass(frozen=True)
class _Runner:
    host: Host
    rules: Rules
    settings: list[SettingsFile]
    sandbox: Sandbox
    scratch: Path
    slots: asyncio.Semaphore

    async def run(self, probe: Probe) -> Trial:
        role, ledger = probe.role, self.host.ledger
        ours: list[AnyTool] = [tools.dispatch(Units, _refuse), tools.send_back(_refuse)]
        served = ours if role.dispatches else []
        session = Session(ledger, new_record(ledger, self.rules, role, str(uuid4())), served, None)
        start = {Way.LEAD: self._lead, Way.UNIT: self._unit, Way.REVIEW: self._review}[probe.way]
        async with self.slots:
            with (
                ScriptedApi() as api,
                diverted(api, self.host.runtime.url, self.settings, self.scratch) as diversion,
            ):
                try:
                    complaint = await asyncio.wait_for(start(role, session, diversion), _SECONDS)
                except TimeoutError:
                    complaint = f"it was still running after {_SECONDS} s"
        # The client may ask other things too, such as a title for the session.
        asked = [request for request in api.requests if _PROMPT in request.prompts]
        request = max(asked, key=lambda request: request.size, default=None)
        return Trial(probe, request, session.heard, [TOOL_PREFIX + tool.name for tool in served], complaint)

    async def _lead(self, role: Role, session: Session, diversion: Options) -> str:
        runtime = self.host.runtime
        given = Passthrough(for_a_lead(self.settings) + diversion, (), ())
        token = runtime.token()
        command = Lead(self.rules, role, _PROMPT, given, self.settings).command(runtime.url, token)
        with self.host.admit(session, token):
            command.write_files()
            async with spawn(runtime, command.argv, command.env, Path.cwd()) as client:
                client.input.close()
                return (await client.output.read()).decode(errors="replace")

    async def _unit(self, role: Role, session: Session, diversion: Options) -> str:
        # A real worktree would cost a checkout, and add nothing that the client reads as settings.
        worktree = self._folder() / "worktree"
        worktree.mkdir()
        with self.sandbox.shell(worktree, {}) as shell:
            return await self._turn(role, session, worktree, shell.worker(role) + diversion)

    async def _review(self, role: Role, session: Session, diversion: Options) -> str:
        return await self._turn(role, session, self._folder(), bare() + diversion)

    async def _turn(self, role: Role, session: Session, cwd: Path, options: Options) -> str:
        prompt, minutes = self.rules.prompt(role), self.rules.config.unit_minutes
        budget = Budget(float("inf"))
        ending = await Turn(self.host, session, role, prompt, cwd, options, budget, minutes).run(_PROMPT)
        return "" if ending.outcome is Outcome.FINISHED else ending.text

    def _folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch))


async def _refuse(arguments: object) -> str:
    raise LaunchError("A rehearsal starts no work.")
