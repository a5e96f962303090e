"""A batch as a case: its reports are the work, and what the launcher itself recorded is the materials."""

import re
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path, PurePosixPath

from launcher.batch.stored import find_batch, is_running
from launcher.batch.table import Table
from launcher.errors import LaunchError
from launcher.ledger.records import AttemptRecord, BatchRecord, CheckRecord, UnitRecord
from launcher.ledger.store import Ledger
from launcher.repo.commits import changes, diff
from launcher.repo.git import Repo
from launcher.repo.trees import StoredTree
from launcher.review.records import digest
from launcher.rules.config import is_inner_path

_PATH = re.compile(r"[\w./@+-]*\w")


def lay_out(repo: Repo, id: str, out: Path | None) -> tuple[Path, Path, Path]:
    """Write the case into the review's folder. Returns the work, the materials and that folder."""
    with closing(Ledger.open(repo)) as ledger:
        batch = find_batch(ledger, id)
        if is_running(repo, batch):
            raise LaunchError(f"Batch {batch.id} is still running. Review it when it has ended.")
        units = {row.cells[0]: row.unit for row in Table.read(ledger, batch).rows}
        reports = [
            f"# {name}\n\n{unit.report.strip()}\n" for name, unit in units.items() if unit.report.strip()
        ]
        if not reports:
            raise LaunchError(f"No unit of batch {batch.id} left a report, so there is nothing to review.")
        work = "\n".join(reports)
        records = dict(_records(ledger, batch, units))
    files = _merged(repo, batch, "\n".join([work, *(unit.task for unit in units.values())]))
    if patch := diff(repo, batch.base, batch.tip):
        records["merged.diff"] = patch

    out = out or repo.data_dir / "reviews" / batch.id
    # A batch can be resumed, and an earlier review of it must keep its own inputs.
    inputs = out / "inputs" / digest(work, batch.tip, *records.values())[:12]
    path, materials = inputs / f"batch-{batch.id}-reports.md", inputs / "materials"
    texts = {materials / name: text for name, text in records.items()} | {path: work}
    contents = {target: text.encode(errors="replace") for target, text in texts.items()}
    for target, content in (
        contents | {materials / "files" / name: each for name, each in files.items()}
    ).items():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    return path, materials, out


def _records(ledger: Ledger, batch: BatchRecord, units: dict[str, UnitRecord]) -> Iterator[tuple[str, str]]:
    """Reasons are left out, since one may repeat a report."""
    for name, unit in units.items():
        yield f"tasks/{name}.txt", f"Unit {name} ended as {unit.status}. Its task was:\n\n{unit.task}\n"
        for attempt in ledger.find(AttemptRecord, batch=unit.batch, unit=unit.id):
            if attempt.check_command and attempt.exit_code is not None:
                run = _run(attempt.check_command, attempt.output or "", attempt.exit_code)
                yield f"checks/units/{name}/attempt-{attempt.number}.txt", run
    for number, check in enumerate(ledger.find(CheckRecord, batch=batch.id, commit_id=batch.tip), 1):
        yield f"checks/merged-{number}.txt", _run(check.command, check.output, check.exit_code)


def _run(command: str, output: str, exit_code: int) -> str:
    return f"$ {command}\n{output.rstrip()}\n[exit {exit_code}]\n"


def _merged(repo: Repo, batch: BatchRecord, words: str) -> dict[str, bytes]:
    """The files that the batch changed, and those that its tasks or reports name."""
    tree = StoredTree.revision(repo, batch.tip)
    if tree is None:
        raise LaunchError(f"The commits of batch {batch.id} are gone: it was cleaned.")
    paths = {change.path for change in changes(repo, batch.base, batch.tip)}
    paths |= {word.removeprefix("./") for word in _PATH.findall(words)}
    # A base can hold uncommitted files, and workers are not allowed to read these either.
    return tree.read(
        path
        for path in sorted(paths)
        if is_inner_path(path) and not PurePosixPath(path).name.startswith(".env")
    )
