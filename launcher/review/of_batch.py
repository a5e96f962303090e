"""A batch as a case: its reports are the work, and what the launcher itself recorded is the materials."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from launcher.batch.stored import find_batch, is_running
from launcher.batch.table import Table
from launcher.client.transcript_commands import ShellCommand, commands_of
from launcher.errors import LaunchError
from launcher.ledger.records import AttemptRecord, BatchRecord, CheckRecord, UnitRecord
from launcher.ledger.store import Ledger
from launcher.redaction import Redactor
from launcher.repo.commits import changes, diff
from launcher.repo.git import Repo
from launcher.repo.trees import StoredTree
from launcher.review.case import TREE
from launcher.review.records import digest
from launcher.rules.config import is_inner_path

_PATH = re.compile(r"[\w./@+-]*\w")
_LARGEST_IN_TREE = 2_000_000
_MOST_IN_TREE = 40_000
_NO_TRANSCRIPT = "This machine has no record of the commands that this worker ran.\n"


def lay_out(
    repo: Repo, id: str, out: Path | None, *, fresh: bool, scratch: Path | None
) -> tuple[Path, Path, Path]:
    """Write the case into the review's folder, or into `scratch`. Returns work, materials and that folder."""
    with closing(Ledger.open(repo)) as ledger:
        batch = find_batch(ledger, id)
        if is_running(repo, batch):
            raise LaunchError(f"Batch {batch.id} is still running. Review it when it has ended.")
        units = {row.cells[0]: row.unit for row in Table.read(ledger, batch).rows}
        work = _reports(batch, units)
        records = dict(_records(ledger, batch, units))
        commands = dict(_commands(ledger, units))
    tree = StoredTree.revision(repo, batch.tip)
    if tree is None:
        raise LaunchError(f"The commits of batch {batch.id} are gone: it was cleaned.")
    if patch := diff(repo, batch.base, batch.tip):
        records["merged.diff"] = patch

    out = out or repo.data_dir / "reviews" / batch.id
    inputs = _inputs_in(out, digest(work, batch.tip, *records.values())[:12], fresh)
    name = f"batch-{batch.id}-reports.md"
    if not inputs.exists():
        inputs = scratch / "inputs" if scratch else inputs
        words = "\n".join([work, *(unit.task for unit in units.values())])
        materials: dict[str, str | bytes] = {**records, **commands, **_merged(repo, batch, tree, words)}
        _write(inputs, {name: work, **{f"materials/{path}": content for path, content in materials.items()}})
    return inputs / name, inputs / "materials", out


def _inputs_in(out: Path, key: str, fresh: bool) -> Path:
    """A batch can be resumed, so each state of it has a folder. That of format 1 lacks the tree."""
    current, without_tree = out / "inputs" / f"{key}-tree", out / "inputs" / key
    return without_tree if without_tree.exists() and not (fresh or current.exists()) else current


def _write(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """All or nothing, since a folder that exists is taken to be whole."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent) as beside:
        draft = Path(beside, "draft")
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(
                content.encode(errors="replace") if isinstance(content, str) else content
            )
        draft.rename(folder)


def _reports(batch: BatchRecord, units: dict[str, UnitRecord]) -> str:
    reports = [f"# {name}\n\n{unit.report.strip()}\n" for name, unit in units.items() if unit.report.strip()]
    if not reports:
        raise LaunchError(f"No unit of batch {batch.id} left a report, so there is nothing to review.")
    return "\n".join(reports)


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


def _commands(ledger: Ledger, units: dict[str, UnitRecord]) -> Iterator[tuple[str, str]]:
    redact = Redactor(os.environ)
    for name, unit in units.items():
        attempts = ledger.find(AttemptRecord, batch=unit.batch, unit=unit.id)
        for number, session in enumerate(dict.fromkeys(attempt.session for attempt in attempts), 1):
            yield f"commands/{name}/session-{number}.txt", redact(_shell_log(commands_of(session)))


def _shell_log(commands: list[ShellCommand] | None) -> str:
    if commands is None:
        return _NO_TRANSCRIPT
    entries = [
        f"$ {each.command}\n{each.output.rstrip()}\n[{'failed' if each.failed else 'succeeded'}]\n"
        for each in commands
    ]
    return "\n".join(entries) or "This worker ran no command.\n"


def _merged(repo: Repo, batch: BatchRecord, tree: StoredTree, words: str) -> dict[str, bytes]:
    """Under `files/`, those that the batch changed or that `words` name. Under TREE, the other text files."""
    changed = {change.path for change in changes(repo, batch.base, batch.tip)}
    named = changed | {word.removeprefix("./") for word in _PATH.findall(words)}
    listing = os.fsdecode(repo.query("ls-tree", "-r", "-z", "--name-only", batch.tip) or b"")
    paths = [path for path in listing.split("\0") if is_inner_path(path)]
    # A base can hold uncommitted files. Workers may not read these either, by their name or through a link.
    secret = {path for path in paths if PurePosixPath(path).name.startswith(".env")}
    secrets = set(tree.read(secret).values()) - {b""}
    paths = [path for path in paths if path not in secret]

    files = {f"files/{path}": content for path, content in tree.read(named.intersection(paths)).items()}
    files |= _searchable(tree, [path for path in paths if path not in named])
    return {name: content for name, content in files.items() if content not in secrets}


def _searchable(tree: StoredTree, paths: list[str]) -> dict[str, bytes]:
    """The text files under TREE, and a list of the others."""
    contents = tree.read(paths[:_MOST_IN_TREE], _LARGEST_IN_TREE)
    files = {TREE + path: content for path, content in contents.items() if b"\0" not in content}
    if left_out := [path for path in paths if TREE + path not in files]:
        about = f"These files are binary, too large or too many for {TREE}, and no search covers them:"
        files["left-out.txt"] = os.fsencode("\n".join([about, *left_out]))
    return files
