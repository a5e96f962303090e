"""Strokes through the words of a picture. Text recognition reads past them as if they were not there."""

import math
import re

from PIL import Image, ImageChops, ImageOps

from launcher.evidence.folding import UNSPACED

Corners = list[tuple[float, float]]  # from the top left, clockwise, in pixels from the top left

_HEIGHT = 40  # pixels, to which the strip of each line is scaled
# Where a stroke runs, as a share of the height of the letters. Their feet and heads may touch one another.
_BAND = (0.38, 0.68)
_SHORTEST = 1.1  # stroke, in heights of the letters: it runs through two at least
_SHORTEST_UNSPACED = 1.8  # the strokes of Chinese characters are level too
_SHARE = 0.45  # of a word that a stroke must cross: half of it may be new text, as in a redline
_SHARE_WITH_DASH = 0.8
_DASH = re.compile("[-–—~=]")
_INK = [255] * 150 + [0] * 106  # a look-up table
_UNSPACED = re.compile(f"[{UNSPACED}]")


def struck_words(picture: Image.Image, line: Corners, words: list[tuple[str, Corners]]) -> list[bool]:
    """For each word of a line, whether a stroke runs through it, or through a part of it."""
    top_left, top_right, _, bottom_left = line
    length, height = math.dist(top_left, top_right), math.dist(top_left, bottom_left)
    if length < height or height < 1:
        return [False] * len(words)
    scale = _HEIGHT / height
    strokes, letter_height = _strokes(_ink(picture, line, round(length * scale)))

    def is_struck(text: str, corners: Corners) -> bool:
        start, end = (math.dist(top_left, corner) * scale for corner in corners[:2])
        shortest = letter_height * (_SHORTEST_UNSPACED if _UNSPACED.search(text) else _SHORTEST)
        overlaps = (min(end, right) - max(start, left) for left, right in strokes if right - left >= shortest)
        share = _SHARE_WITH_DASH if _DASH.search(text) else _SHARE
        is_crossed = max(overlaps, default=0) > (end - start) * share
        return is_crossed and any(map(str.isalnum, text))

    return [is_struck(*word) for word in words]


def _ink(picture: Image.Image, line: Corners, width: int) -> Image.Image:
    """A line as a level strip, in which ink is 255 and paper 0."""
    top_left, top_right, bottom_right, bottom_left = line
    quad = (*top_left, *bottom_left, *bottom_right, *top_right)
    strip = picture.transform((width, _HEIGHT), Image.Transform.QUAD, quad, Image.Resampling.BILINEAR)
    ink = ImageOps.autocontrast(strip.convert("L"), cutoff=1).point(_INK)
    is_light_on_dark = ink.histogram()[255] > width * _HEIGHT / 2
    return ImageChops.invert(ink) if is_light_on_dark else ink


def _strokes(ink: Image.Image) -> tuple[list[tuple[int, int]], int]:
    """Where unbroken ink runs along the middle of the letters, and how high these are."""
    rows = _rows(ink)
    inked = [index for index, row in enumerate(rows) if row.count(255) > ink.width / 50]
    if not inked:
        return [], _HEIGHT
    top, height = inked[0], inked[-1] - inked[0] + 1
    thickened = _rows(ImageChops.lighter(ink, ImageChops.offset(ink, 0, 1)))  # a stroke is never quite level
    band = thickened[top + round(height * _BAND[0]) : top + round(height * _BAND[1]) + 1]
    return [run.span() for row in band for run in re.finditer(rb"\xff{%d,}" % height, row)], height


def _rows(image: Image.Image) -> list[bytes]:
    pixels = image.tobytes()
    return [pixels[start : start + image.width] for start in range(0, len(pixels), image.width)]
