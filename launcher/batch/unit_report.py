"""All that is known of one unit: its task, its full report, each attempt's check, and its diff."""

from collections.abc import Sequence

from launcher.errors import LaunchError, suggestion
from launcher.ledger.records import AttemptRecord, UnitRecord, Verdict
from launcher.ledger.store import Ledger
from launcher.repo.commits import diff
from launcher.repo.git import GitError, Repo
from launcher.wording import cut, tail

_HISTORY_CHARACTERS = 120_000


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


def unit_report(repo: Repo, ledger: Ledger, unit: UnitRecord) -> str:
    attempts = ledger.find(AttemptRecord, batch=unit.batch, unit=unit.id)
    remarks = filter(None, [unit.reason, unit.proof, *unit.notes])
    sections = {f"Unit {unit.id} ({unit.role}): {unit.status}": "\n".join(remarks)}
    if unit.changed_tests:
        sections["Its changes to existing tests"] = unit.changed_tests
    sections |= {"Task": unit.task, "Report": unit.report}
    # Merged work and the last try; what was rejected on the way is in the refs.
    for attempt in attempts:
        is_shown = attempt.verdict is Verdict.ACCEPTED or attempt is attempts[-1]
        if is_shown and (patch := _diff(repo, attempt)):
            sections[f"Diff of attempt {attempt.number}"] = patch
    for attempt in attempts:
        sections[_title(attempt)] = attempt.reason
        if attempt.check_command:
            sections[_title(attempt)] += (
                f"\n$ {attempt.check_command}\n{attempt.output}[exit {attempt.exit_code}]"
            )
    return _joined(sections, "##")


def history_for_redo(repo: Repo, unit: UnitRecord, attempts: Sequence[AttemptRecord]) -> str:
    """Every comment, and each attempt's report, verdict and diff."""
    sections = {f"Comment {number}": comment for number, comment in enumerate(unit.comments, 1)}
    share = _HISTORY_CHARACTERS // max(len(attempts), 1) // 3
    for attempt in attempts:
        parts = [attempt.reason]
        if attempt.exit_code:
            parts.append(tail(attempt.output or "", min(share, 6000)))
        if attempt.report:
            parts.append(f"Its report:\n{cut(attempt.report, share)}")
        if patch := _diff(repo, attempt):
            command = f"git diff {attempt.start[:12]} {(attempt.commit_id or '')[:12]}"
            parts.append(f"Its diff (`{command}`):\n{cut(patch, share)}")
        sections[_title(attempt)] = "\n\n".join(parts)
    return _joined(sections, "###")


def _title(attempt: AttemptRecord) -> str:
    return f"Attempt {attempt.number} ({attempt.role}): {attempt.verdict or 'open'}"


def _joined(sections: dict[str, str], mark: str) -> str:
    return "\n\n".join(f"{mark} {title}\n\n{text.strip()}".strip() for title, text in sections.items())


def _diff(repo: Repo, attempt: AttemptRecord) -> str:
    try:
        return diff(repo, attempt.start, attempt.commit_id or attempt.start)
    except GitError:
        return "Its commits are gone: the batch was cleaned."
