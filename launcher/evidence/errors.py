"""What can go wrong, and the limits past which input is refused."""

MEGABYTE = 1_000_000
MAX_FILES = 50_000
MAX_FILE_BYTES = 250 * MEGABYTE
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_PAGES = 20_000
MAX_CELLS = 20_000_000
MAX_NESTING = 10  # of mail and archives within one another
MAX_MEMORY_BYTES = 4_000 * MEGABYTE  # of the process that reads a file
SECONDS_PER_FILE = 30  # of the processor's time; and as many more for each megabyte:
SECONDS_PER_MEGABYTE = 30

TOO_LARGE = f"larger than {MAX_FILE_BYTES // MEGABYTE} MB; split it"
TOO_MANY_PAGES = f"more than {MAX_PAGES:,} pages; split it"
ENCRYPTED = "encrypted; save a copy with no password"


class EvidenceError(Exception):
    """Bad input. The message says what is wrong, where, and what to do."""


class Unreadable(Exception):
    """Raised by a reader; the message becomes `Document.unreadable`."""


class OverLimit(Unreadable):
    """Ends the reading of a whole file, however deep within it the limit was passed."""
