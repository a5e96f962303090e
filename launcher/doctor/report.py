"""All that the doctor found, as text or as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from launcher.client.options import Json
from launcher.columns import aligned
from launcher.doctor.findings import Arrival, Finding, Prompt, Status


@dataclass
class Report:
    findings: list[Finding] = field(default_factory=list)
    arrivals: list[Arrival] = field(default_factory=list)
    prompts: list[Prompt] = field(default_factory=list)

    @property
    def ok(self) -> bool:
        return all(finding.status is not Status.FAILED for finding in self.findings)

    def json(self) -> Json:
        return {"ok": self.ok, **asdict(self)}

    def text(self) -> str:
        findings = [row for each in self.findings for row in _finding_rows(each)]
        tables: list[Sequence[Sequence[str]]] = [findings]
        if self.arrivals:
            tables.append(
                [("", "Role", "As", "Model", "Effort", "Protocol", ""), *map(_arrival_row, self.arrivals)]
            )
        if self.prompts:
            counted = [(each.role, each.model, f"{each.tokens:,}") for each in self.prompts]
            tables.append([("Role", "Model", "Prompt tokens"), *counted])
        return "\n\n".join("\n".join(aligned(table)) for table in tables)


def _finding_rows(finding: Finding) -> list[tuple[str, str, str]]:
    """A row for each line of its text, since a cell holds only one."""
    first, *others = finding.text.split("\n")
    return [(_mark(finding.status), finding.subject, first), *(("", "", line) for line in others)]


def _arrival_row(arrival: Arrival) -> tuple[str, ...]:
    others = len(arrival.stands_for)
    return (
        _mark(Status.OK if arrival.ok else Status.FAILED),
        arrival.role,
        arrival.way,
        *(figure or "-" for figure in (arrival.model, arrival.effort, arrival.protocol)),
        f"(stands for {others} more with these pins)" if others else "",
    )


def _mark(status: Status) -> str:
    return status.upper() if status is Status.FAILED else status
