"""A supervised turn in a folder of this machine, for a session that belongs to no batch."""

from dataclasses import dataclass
from pathlib import Path

from launcher.client.options import Options
from launcher.client.stream import Ending
from launcher.rules import Role
from launcher.session.budget import Budget
from launcher.session.headless import TurnSpec, run_turn
from launcher.session.host import Host
from launcher.session.session import Session
from launcher.session.supervision import supervising


@dataclass
class Turn:
    host: Host
    session: Session
    role: Role
    system_prompt: str
    cwd: Path
    options: Options
    """The session's confinement. The pins, the hooks and the tools are added to it."""
    budget: Budget
    minutes: float

    async def run(self, prompt: str, *, resume: bool = False) -> Ending:
        with supervising(self.host, self.session, self.budget, self.minutes) as supervision:
            id = self.session.record.id
            spec = TurnSpec(id, resume, self.role, self.system_prompt, prompt, supervision.tools)
            return await run_turn(self.host.runtime, spec, self.cwd, self.options, supervision)
