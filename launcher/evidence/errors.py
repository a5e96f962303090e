"""What can go wrong, and the limits past which input is refused."""

MEGABYTE = 1_000_000
MAX_FILES = 50_000
MAX_FILE_BYTES = 250 * MEGABYTE
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_PAGES = 20_000
MAX_CELLS = 20_000_000
MAX_NESTING = 10  # of mail within mail


class EvidenceError(Exception):
    """Bad input. The message says what is wrong, where, and what to do."""


class Unreadable(Exception):
    """Raised by a reader; the message becomes `Document.unreadable`."""
