"""A lead has no stream that the launcher could read, so its requests come from its transcript."""

from contextlib import suppress
from pathlib import Path

from launcher.client.transcript_files import subagents_of
from launcher.client.transcript_totals import side_requests
from launcher.ledger.bookmarks import add_request, in_lots, price_as_the_client_did, unread
from launcher.ledger.importing import recount
from launcher.ledger.records import SessionRecord
from launcher.ledger.store import Ledger


def follow(ledger: Ledger, lead: SessionRecord, transcript: Path) -> None:
    """Give a saved lead the requests in its transcript that it made and no session has yet."""
    _take_back(ledger, lead, transcript.stem)
    # `/clear` starts a new transcript, and only then writes the totals of the old one.
    earlier = [
        Path(path) for (path,) in ledger.query("SELECT path FROM transcripts WHERE reader = ?", [lead.id])
    ]
    for path in dict.fromkeys([*earlier, *subagents_of(transcript), transcript]):
        with suppress(FileNotFoundError):
            _read(ledger, lead, path)


def _read(ledger: Ledger, lead: SessionRecord, path: Path) -> None:
    with unread(ledger, path, lead.id) as reader:
        if reader is None:
            return
        for lot in in_lots(request for request in reader.requests() if request.time >= lead.started):
            with ledger.transaction():
                for request in lot:
                    add_request(ledger, lead.id, request)
                    if not request.line.is_sidechain:  # a skill can run as a subagent, on a model of its own
                        ledger.observe(lead.id, request.usage.model, None)
        if reader.totals:
            for usage in side_requests(path, since=lead.started):
                ledger.add_usage(lead.id, usage)
        price_as_the_client_did(ledger, lead.id, reader)
        for time, model in reader.switches:
            if time >= lead.started:
                ledger.note_switch(lead.id, model)


def _take_back(ledger: Ledger, lead: SessionRecord, client_session: str) -> None:
    """An import that ran in the middle of the lead's turn took its newest requests for a stranger's."""
    with ledger.transaction() as db:
        imported = "SELECT id FROM sessions WHERE id BETWEEN ?1 AND ?1 || '/~' AND source = 'import'"
        for (session,) in ledger.query(imported, [client_session]):
            db.execute(
                "UPDATE requests SET session = ? WHERE session = ? AND time >= ?",
                (lead.id, session, lead.started),
            )
            recount(ledger, session)
