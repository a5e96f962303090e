"""All that is known of one unit: its task, its full report, each attempt's check, and its diff."""

from launcher.errors import LaunchError, suggestion
from launcher.ledger.records import AttemptRecord, UnitRecord
from launcher.ledger.store import Ledger
from launcher.repo.commits import diff
from launcher.repo.git import GitError, Repo


def find_unit(ledger: Ledger, batch: str, name: str) -> UnitRecord:
    """A unit of the batch, or of one of its managers, by `id` or by `manager/id`."""
    own = ledger.find(UnitRecord, batch=batch)
    inner = [
        (unit, row)
        for unit in own
        if unit.inner_batch
        for row in ledger.find(UnitRecord, batch=unit.inner_batch)
    ]
    named = {row.id: row for _, row in inner} | {f"{unit.id}/{row.id}": row for unit, row in inner}
    named |= {unit.id: unit for unit in own}
    if name not in named:
        raise LaunchError(f"Batch {batch} has no unit `{name}`.{suggestion(name, named)}")
    return named[name]


def dossier(repo: Repo, ledger: Ledger, unit: UnitRecord) -> str:
    attempts = ledger.find(AttemptRecord, batch=unit.batch, unit=unit.id)
    sections = {
        f"Unit {unit.id} ({unit.role}): {unit.status}": "\n".join([unit.reason, *unit.notes]),
        "Task": unit.task,
        "Report": unit.report,
    }
    # Merged work and the last try; what was rejected on the way is in the refs.
    for attempt in (each for each in attempts if each.verdict == "accepted" or each is attempts[-1]):
        if patch := _diff(repo, attempt):
            sections[f"Diff of attempt {attempt.number}"] = patch
    for attempt in attempts:
        title = f"Attempt {attempt.number} ({attempt.role}): {attempt.verdict or 'open'}"
        sections[title] = attempt.reason
        if attempt.check_command:
            sections[title] += f"\n$ {attempt.check_command}\n{attempt.output}[exit {attempt.exit_code}]"
    return "\n\n".join(f"## {title}\n\n{text.strip()}".strip() for title, text in sections.items())


def _diff(repo: Repo, attempt: AttemptRecord) -> str:
    try:
        return diff(repo, attempt.start, attempt.commit_id or attempt.start)
    except GitError:
        return "Its commits are gone: the batch was cleaned."
