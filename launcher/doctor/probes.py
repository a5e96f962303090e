"""Which sessions to rehearse."""

from dataclasses import dataclass, field
from enum import StrEnum

from launcher.rules import Role, Rules
from launcher.rules.protocol import REVIEW


class Way(StrEnum):
    """How a session is started. Each way has its own flags and reads its own share of the settings."""

    LEAD = "lead"
    UNIT = "unit"
    REVIEW = "review"


@dataclass(frozen=True)
class Probe:
    role: Role
    way: Way
    stands_for: list[str] = field(default_factory=list)
    """The roles in .claude/agents that start in the same way with the same pins, and are not run."""


def probes(rules: Rules) -> list[Probe]:
    """Files in .claude/agents that have the same pins share one probe: there may be a hundred of them."""
    borrowed = rules.catalog.client.files
    chosen: list[Probe] = []
    alike: dict[tuple[Way, str, str, str | None], Probe] = {}
    for role in sorted(rules.roles(), key=lambda role: (role.path in borrowed, role.protocol == REVIEW)):
        for way in _ways(role):
            probe = Probe(role, way)
            first = alike.setdefault((way, role.model, role.effort, role.protocol), probe)
            if first is probe or role.path not in borrowed or role.protocol:
                chosen.append(probe)
            else:
                first.stands_for.append(role.name)
    return chosen


def _ways(role: Role) -> tuple[Way, ...]:
    if role.name == "coordinator":
        return (Way.LEAD,)
    if role.protocol == REVIEW:
        return (Way.REVIEW,)
    return (Way.LEAD, Way.UNIT) if role.dispatches else (Way.UNIT,)
