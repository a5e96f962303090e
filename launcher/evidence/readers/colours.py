"""Whether text can be told from what lies behind it."""

import re
from typing import NamedTuple

from launcher.evidence.readers.look import Look

Colour = tuple[int, int, int]

WHITE, BLACK = (255, 255, 255), (0, 0, 0)
WORD_COLOURS = {  # of its marker pen, in the order in which old files number them
    "black": BLACK,
    "blue": (0, 0, 255),
    "cyan": (0, 255, 255),
    "green": (0, 255, 0),
    "magenta": (255, 0, 255),
    "red": (255, 0, 0),
    "yellow": (255, 255, 0),
    "white": WHITE,
    "darkBlue": (0, 0, 128),
    "darkCyan": (0, 128, 128),
    "darkGreen": (0, 128, 0),
    "darkMagenta": (128, 0, 128),
    "darkRed": (128, 0, 0),
    "darkYellow": (128, 128, 0),
    "darkGray": (128, 128, 128),
    "lightGray": (192, 192, 192),
}
LEAST_SEEN = 16  # of 255: the least difference in red, green or blue that a person sees
_DARK = 64
_HEX = re.compile(r"#?(?:[0-9a-f]{2})?([0-9a-f]{6})", re.I)  # Excel puts an opacity first, and ignores it


class Backdrop(NamedTuple):
    colours: tuple[Colour, ...] = (WHITE,)
    """Text shows if it stands out from any of them."""
    is_sure: bool = True
    """False if a picture or a shape may lie there too, and the file does not say."""

    def filled(self, *colours: Colour | None) -> "Backdrop":
        """Painted over. None is no paint."""
        paints = tuple(filter(None, colours))
        return Backdrop(paints) if paints else self

    def partly_filled(self, *colours: Colour | None) -> "Backdrop":
        return self._replace(colours=(*self.colours, *filter(None, colours)))

    def doubted(self) -> "Backdrop":
        return self._replace(is_sure=False)

    def seen(self, look: Look, ink: Colour | None) -> Look:
        """The look of text in this ink. None is the automatic colour, which always stands out."""
        if ink is None or not all(is_alike(ink, colour) for colour in self.colours):
            return look
        if not self.is_sure:
            return look._replace(doubtful=True)
        if max(ink) < _DARK:
            return look._replace(blacked_out=True)
        return look._replace(blank=True)


PAPER = Backdrop()
MOTLEY = (BLACK, WHITE)  # stands for a pattern, on which any ink shows


def is_alike(one: Colour, other: Colour, within: int = LEAST_SEEN) -> bool:
    return (
        abs(one[0] - other[0]) < within
        and abs(one[1] - other[1]) < within
        and abs(one[2] - other[2]) < within
    )


def from_hex(text: str | None) -> Colour | None:
    """None for anything else, such as "auto" or "transparent"."""
    digits = _HEX.fullmatch(text or "")
    if not digits:
        return None
    red, green, blue = bytes.fromhex(digits[1])
    return red, green, blue


def from_number(number: int) -> Colour:
    """As Windows stores a colour, with red in the lowest byte."""
    return number & 255, number >> 8 & 255, number >> 16 & 255


def mixed(under: Colour, over: Colour, share: float) -> Colour:
    red, green, blue = (round(low + (high - low) * share) for low, high in zip(under, over, strict=True))
    return red, green, blue


def shading(ground: Colour | None, pattern: Colour | None, share: float) -> Colour | None:
    """Word shades with a ground, and with dots over a share of it. Either colour may be automatic."""
    return mixed(ground or WHITE, pattern or BLACK, share) if share else ground


def highlighted(look: Look, ink: Colour | None, marker: Colour | None, behind: Backdrop) -> Look:
    """In a word processor, automatic ink turns white on dark shading, but stays black under a marker."""
    if marker:
        return Backdrop((marker,)).seen(look, ink or BLACK)
    return behind.seen(look, ink)


def shape_backdrop(behind: Backdrop, is_filled: bool, kind: int | None, colour: int | None) -> Backdrop:
    """Within a shape of a DOC or an RTF file. Any `kind` of fill is a pattern, a picture or a gradient."""
    if not is_filled:
        return behind
    if kind:
        return behind.doubted()
    return behind.filled(WHITE if colour is None else from_number(colour))
