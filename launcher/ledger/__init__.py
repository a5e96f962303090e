"""One SQLite ledger per repository: what ran, what it cost, and who broke the rules."""
