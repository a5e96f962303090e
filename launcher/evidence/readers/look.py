"""The formatting that changes what a text says, whichever format it comes from."""

from typing import NamedTuple

BLACKED_OUT = "█"  # stands for a character that a dark box hides
UNREAD = "\ufffd"  # stands for one that cannot be read


class Look(NamedTuple):
    hidden: bool = False
    struck: bool = False
    raised: bool = False
    lowered: bool = False
    capitals: bool = False
    blank: bool = False
    """It takes up room and shows nothing, as white on white does."""
    blacked_out: bool = False
    doubtful: bool = False
    """The file does not tell whether it shows and stands."""


PLAIN = Look()
Run = tuple[str, Look]


def shifted(look: Look, text: str, points: float) -> Look:
    """A few characters that were moved up or down are an exponent or an index. More were nudged into line."""
    if abs(points) < 1 or len(text.strip()) > 3:
        return look
    return look._replace(raised=points > 0, lowered=points < 0)


def is_speck(size: float) -> bool:
    """Whether type of this many points is too small to be taken for letters."""
    return size <= 1
