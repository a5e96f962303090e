"""`launch cluster status`: ask each machine how it is, over the link that a batch would use."""

from dataclasses import dataclass

from launcher.cluster.calls import ToMachine
from launcher.cluster.connection import Connection, connected
from launcher.cluster.facts import Facts
from launcher.cluster.folder import Folder
from launcher.cluster.link import LinkLost
from launcher.cluster.remote import Member, require_same_version, serving
from launcher.cluster.version import own_version
from launcher.columns import aligned
from launcher.errors import LaunchError
from launcher.session.process import together

_HEADINGS = ("machine", "jobs", "load", "client", "signs in", "confines")


@dataclass(frozen=True)
class Report:
    member: Member
    problems: list[str]
    facts: Facts | None = None
    busy: int = 0

    @property
    def cells(self) -> tuple[str, ...]:
        member, facts = self.member, self.facts
        if facts is None:
            return (member.name, f"?/{member.jobs}", "?", "?", "?", "?")
        return (
            member.name,
            f"{self.busy}/{member.jobs}",
            f"{facts.load:.1f}/{facts.cores}",
            facts.client or "none",
            "no" if facts.cannot_sign_in else "yes",
            "no" if facts.cannot_confine else "yes",
        )


async def reports(folder: Folder) -> list[Report]:
    async with connected(folder) as connection:
        return await together(_ask(connection, member) for member in await connection.members())


def as_text(folder: Folder, found: list[Report]) -> str:
    lines = [f"Cluster at {folder.address}: {own_version()}", ""]
    if not found:
        return "\n".join([*lines, "It has no machine. `launch cluster join` adds one."])
    heading, *rows = aligned([_HEADINGS, *(report.cells for report in found)])
    lines.append(heading)
    for report, row in zip(found, rows, strict=True):
        lines += [row, *(f"    ! {' '.join(problem.split())}" for problem in report.problems)]
    return "\n".join(lines)


async def _ask(connection: Connection, member: Member) -> Report:
    try:
        async with connection.link_to(member) as link, serving(link, None):
            await require_same_version(link)
            facts = await link.call(ToMachine.examine)
            problems = [problem for problem in (facts.cannot_sign_in, facts.cannot_confine) if problem]
            return Report(member, problems, facts, await link.call(ToMachine.busy))
    except LinkLost:
        return Report(member, ["it does not answer"])
    except LaunchError as error:
        return Report(member, [str(error)])
