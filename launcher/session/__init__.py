"""One running session: its process, token, budget and ledger row, and the loopback server."""
