"""`launch audit --import`: sessions that ran without the launcher, read from the client's transcripts."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from launcher.client.transcript import Reader, Request
from launcher.client.transcript_files import subagent, transcripts_of
from launcher.ledger.bookmarks import add_request, in_lots, price_as_the_client_did, unread
from launcher.ledger.database import sql
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo

# A `product-manager` or a `dependency-manager` was never meant to delegate.
_MANAGER = re.compile(
    r"(.*:)?((fable|opus|sonnet|haiku|mid|middle|tier|level|batch|multi|agent)[-_ ])*manager"
    r"([-_ ](fable|opus|sonnet|haiku|agent))?|.*orchestrator|(中層|中层)?(經理|经理)",
    re.I,
)


@dataclass
class Imported:
    """What one import added."""

    transcripts: int = 0
    sessions: int = 0
    requests: int = 0
    unreadable_lines: int = 0
    unreadable_files: list[str] = field(default_factory=list)


def import_transcripts(ledger: Ledger, repo: Repo) -> Imported:
    imported = Imported()
    sessions, requests = _counts(ledger)
    for path in transcripts_of(_checkouts(repo)):
        try:
            with unread(ledger, path, "import") as reader:
                if reader:
                    _import(ledger, path, reader)
                    imported.transcripts += 1
                    imported.unreadable_lines += reader.unreadable
        except OSError as error:
            imported.unreadable_files.append(f"{path}: {error.strerror}")
    imported.sessions, imported.requests = _counts(ledger)
    imported.sessions -= sessions
    imported.requests -= requests
    return imported


def recount(ledger: Ledger, session: str) -> None:
    """Work out an imported session's figures from its requests; drop it if it has none of its own."""
    ledger.db.execute(sql("recount"), {"session": session})
    ledger.db.execute("DELETE FROM sessions WHERE id = ? AND source = 'import' AND requests = 0", [session])


def _import(ledger: Ledger, path: Path, reader: Reader) -> None:
    for lot in in_lots(reader.requests()):
        by_session: dict[str, list[Request]] = {}
        for request in lot:
            by_session.setdefault(_session_id(path, request), []).append(request)
        with ledger.transaction() as db:
            for session, requests in by_session.items():
                db.execute(sql("add_imported"), _describe(session, path, reader, requests[0]))
                # A worker's requests came from its stream, and its calls from its hooks.
                if ledger.query("SELECT source FROM sessions WHERE id = ?", [session]) == [("import",)]:
                    for request in requests:
                        add_request(ledger, session, request)
                    recount(ledger, session)
    price_as_the_client_did(ledger, path.stem, reader)


def _session_id(path: Path, request: Request) -> str:
    line = request.line
    session = line.request_session_id or line.session_id or path.stem
    is_subagent = line.is_sidechain or path.name.startswith("agent-")
    return f"{session}/{line.agent_id or path.stem.removeprefix('agent-')}" if is_subagent else session


def _describe(session: str, path: Path, reader: Reader, first: Request) -> dict[str, object]:
    top, _, agent = session.partition("/")
    parent: str | None = None
    if agent:
        about = subagent(path)
        role, tier = about.agent_type, "worker"
        parent = f"{top}/{about.parent_agent_id}" if about.parent_agent_id else top
    else:
        role, tier = reader.agent or "main", "coordinator"
    effort = first.line.effort
    return {
        "id": session,
        "role": role,
        "tier": "manager" if _MANAGER.fullmatch(role) else tier,
        "interactive": not agent and first.line.entrypoint in ("cli", "claude-vscode", "claude-desktop"),
        "parent": parent,
        "effort": effort if isinstance(effort, str) else None,
        "started": first.asked,
    }


def _checkouts(repo: Repo) -> list[Path]:
    listed = os.fsdecode(repo.query("worktree", "list", "--porcelain") or b"").splitlines()
    worktrees = [Path(line.removeprefix("worktree ")) for line in listed if line.startswith("worktree ")]
    return [repo.root, *worktrees]


def _counts(ledger: Ledger) -> tuple[int, int]:
    [(sessions, requests)] = ledger.query(
        "SELECT count(*), total(requests) FROM sessions WHERE source = 'import'"
    )
    return sessions, int(requests)
