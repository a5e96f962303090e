"""Text recognition (OCR), with the models that RapidOCR ships. Nothing leaves the machine."""

import hashlib
import math
import os
import tempfile
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from statistics import fmean, median
from typing import Any, NamedTuple

import msgspec
from PIL.Image import Image

from launcher.evidence.readers.job import Job
from launcher.evidence.readers.layout.words import Word, turned
from launcher.evidence.readers.strokes import Corners, struck_words

_SURE = 0.9  # below this mean confidence, the picture may be lying on its side or its head
_DOUBTFUL = 0.5
_NOT_STORED = 10_000_000  # past the characters that any page stores


class _Line(NamedTuple):
    text: str
    confidence: float
    corners: Corners
    words: list[tuple[str, Corners]]


class _Reading(NamedTuple):
    turn: int
    """By how many degrees the picture was turned clockwise."""
    lines: list[_Line]


def words_in(image: Image, job: Job) -> list[Word]:
    """The words of an RGB picture, measured in pixels from its foot."""
    turn, lines = _remembered(image, job)
    lines = [line for line in lines if line.confidence > _DOUBTFUL]
    if not lines:
        return []
    skew = _skew(lines)
    # Where the top left corner of the turned picture lies, as seen when the page is turned alike.
    corner = {0: (0, image.height), 90: (0, 0), 180: (image.width, 0), 270: image.size}[turn]
    origin = turned(*corner, turn)

    def measured(corners: Corners) -> Corners:
        return [turned(origin[0] + x, origin[1] - y, skew) for x, y in corners]

    usual = median(math.dist(line.corners[0], line.corners[3]) for line in lines)
    upright = image.rotate(-turn, expand=True)
    words, stored = [], _NOT_STORED
    for line in lines:
        top_left, top_right, bottom_right, bottom_left = measured(line.corners)
        height = math.dist(top_left, bottom_left)
        size = 0.8 * (usual if 0.7 < height / usual < 1.4 else height)  # boxes vary more than type does
        y = (top_left[1] + top_right[1] + bottom_right[1] + bottom_left[1]) / 4 - size * 0.3
        end = 0
        strikes = struck_words(upright, line.corners, line.words)
        for (text, corners), is_struck in zip(line.words, strikes, strict=True):
            start = max(end, line.text.find(text, end))
            end = start + len(text)
            xs = [x for x, _ in measured(corners)]
            word = Word(text, min(xs), max(xs), y, size, turn + skew, stored + start, stored + end)
            word.struck, word.recognised = is_struck, True
            words.append(word)
        stored += end + 100
    return words


def _skew(lines: list[_Line]) -> float:
    """In degrees: a page is seldom scanned quite straight. Long lines show it best."""
    longest = sorted(lines, key=lambda line: len(line.text))[len(lines) // 2 :]
    edges = (line.corners[:2] for line in longest)
    skew = median(math.degrees(math.atan2(left[1] - right[1], right[0] - left[0])) for left, right in edges)
    return skew if abs(skew) > 0.15 else 0


def _remembered(image: Image, job: Job) -> _Reading:
    key = hashlib.sha256(f"{metadata.version('rapidocr')} {image.size}".encode() + image.tobytes())
    path = job.cache and job.cache / f"{key.hexdigest()}.json"
    if path:
        with suppress(OSError, msgspec.DecodeError):
            return msgspec.json.decode(path.read_bytes(), type=_Reading)
    if job.report:
        job.report(*job.progress)
    reading = _upright_reading(image)
    if path:
        with suppress(OSError):  # the cache only saves time
            _save(path, msgspec.json.encode(reading))
    return reading


def _save(path: Path, content: bytes) -> None:
    """Whole or not at all, and for this user only: it is the text of their documents."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        file.write(content)
    os.replace(file.name, path)


def _upright_reading(image: Image) -> _Reading:
    readings = []
    for turn in (0, 90, 180, 270):
        reading = _Reading(turn, _lines(image.rotate(-turn, expand=True)))
        if not reading.lines or _merit(reading) > _SURE:
            return reading
        readings.append(reading)
    return max(readings, key=_merit)


def _merit(reading: _Reading) -> float:
    """The mean confidence of the letters, with none for a line that stands on end."""

    def confidence(line: _Line) -> float:
        top_left, top_right, _, bottom_left = line.corners
        is_on_end = math.dist(top_left, bottom_left) > 2 * math.dist(top_left, top_right)
        return 0 if is_on_end else line.confidence

    return fmean(map(confidence, reading.lines), [len(line.text) + 1 for line in reading.lines])


def _lines(image: Image) -> list[_Line]:
    result = _engine()(image, return_word_box=True, text_score=0)
    if not result.txts:
        return []
    lines = []
    for text, score, box, words in zip(
        result.txts, result.scores, result.boxes, result.word_results, strict=True
    ):
        placed = [(word, _corners(corners)) for word, _, corners in words if word.strip()]
        lines.append(_Line(text, float(score), _corners(box), placed))
    return lines


def _corners(points: Any) -> Corners:
    return [(float(x), float(y)) for x, y in points]


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR  # takes a second to load

    # Its own test for upside-down text turns each line by itself, which would reverse their order.
    return RapidOCR(params={"Global.log_level": "critical", "Global.use_cls": False})
