"""The formatting that changes what a text says, whichever format it comes from."""

from typing import NamedTuple


class Look(NamedTuple):
    hidden: bool = False
    struck: bool = False
    raised: bool = False
    lowered: bool = False
    capitals: bool = False


BLACKED_OUT = "█"  # stands for a character that a dark box hides
PLAIN = Look()
Run = tuple[str, Look]
