"""A copy of a Word document in which each finding is a comment on its passage. No word of it changes."""

import io
import re
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import docx
from docx.text.run import Run

from launcher.evidence import Document
from launcher.evidence.document import Aside
from launcher.review.numerals import normalised
from launcher.review.report.model import Report, ReportedClaim
from launcher.review.report.render import as_comment
from launcher.review.report.words import words_in
from launcher.review.spans import Span
from launcher.terminal import plain

Element = Any  # python-docx's own, on top of lxml
_AUTHOR = "launch review"
_SHOWN = "[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"
_NOT_HIDDEN = "[not(../w:rPr/w:vanish[not(@w:val='0' or @w:val='false')])]"
_NOTE = re.compile(r"(footnote|endnote) (\w+)")
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


class NoCopy(Exception):
    """Why the document cannot take comments."""


class _Letter(NamedTuple):
    text: Element
    """The `w:t` that holds it."""
    offset: int


def with_comments(path: Path, work: Document, report: Report) -> bytes:
    try:
        document = docx.Document(str(path))
        body = document.element.body
    except Exception as error:  # the parser raises almost anything, as for Word's "strict" format
        raise NoCopy(f"{path.name} is not an ordinary DOCX. Open it in Word and save it as one.") from error
    claims = [claim for claim in map(report.claim_of, report.findings) if claim]
    anchors = _anchors(body, work, claims)
    if not (runs := body.xpath(f".//w:r[w:t[normalize-space()]]{_SHOWN}")):
        raise NoCopy(f"the body of {path.name} has no text to put them on.")
    opening = (runs[0], runs[0])

    def comment(text: str, anchor: tuple[Element, Element]) -> None:
        text = re.sub("[\ufffe\uffff]", "", plain(text)).strip()  # XML cannot hold these
        document.add_comment([Run(each, document) for each in anchor], text, author=_AUTHOR)

    comment(
        "\n".join([words_in(report.language)["outcome"][report.outcome], report.summary, report.stamp]),
        opening,
    )
    for finding in report.findings:
        text = as_comment(report, finding)
        if finding.claim not in anchors:  # an omission, or words in a page header
            text = f"{finding.text}\n{text}"
        comment(text, anchors.get(finding.claim or "", opening))
    copy = io.BytesIO()
    document.save(copy)
    return copy.getvalue()


def _anchors(
    body: Element, work: Document, claims: list[ReportedClaim]
) -> dict[str, tuple[Element, Element]]:
    """By claim, its first and last run. Texts are compared by their letters, which every reader agrees on."""
    text, letters = _letters_of(body)
    typed = _as_typed(work)
    spans = {claim.id: _find(typed, claim.span, text) for claim in claims if not _NOTE.match(claim.place)}
    found = {id: span for id, span in spans.items() if span}
    # From the end, so that no cut moves a letter that is still to be cut at.
    cuts = {(start, 0) for start, _ in found.values()} | {(end - 1, 1) for _, end in found.values()}
    for index, after in sorted(cuts, reverse=True):
        _split(letters[index].text, letters[index].offset + after)
    _, letters = _letters_of(body)
    anchors = {
        id: (letters[start].text.getparent(), letters[end - 1].text.getparent())
        for id, (start, end) in found.items()
    }
    for claim in claims:
        if (mark := _note_mark(body, work, claim.place)) is not None:
            anchors[claim.id] = (mark, mark)
    return anchors


def _letters_of(body: Element) -> tuple[str, list[_Letter]]:
    letters, places = [], []
    for text in body.xpath(f".//w:t{_SHOWN}{_NOT_HIDDEN}"):
        for offset, character in enumerate(text.text or ""):
            for letter in _letters(character):
                letters.append(letter)
                places.append(_Letter(text, offset))
    return "".join(letters), places


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, "".join(map(normalised, text))))


def _as_typed(work: Document) -> str:
    """The work's text with blanks for automatic numbers and note marks, which its XML does not hold."""
    characters = list(work.text)
    for start, end in work.asides.get(Aside.MARK, []):
        characters[start:end] = " " * (end - start)
    return "".join(characters)


def _find(work: str, span: Span, text: str) -> Span | None:
    """Words that the work repeats are found at the same repeat."""
    wanted = _letters(work[span[0] : span[1]])
    if not wanted:
        return None
    starts = [found.start() for found in re.finditer(re.escape(wanted), text)]
    repeat = _letters(work[: span[0]]).count(wanted)
    return (starts[repeat], starts[repeat] + len(wanted)) if repeat < len(starts) else None


def _split(text: Element, offset: int) -> None:
    """Cut the run that holds this `w:t` in two, each with the same formatting."""
    run, words = text.getparent(), text.text
    first, position = int(run.rPr is not None), run.index(text)
    if (position, offset) in ((first, 0), (len(run) - 1, len(words))):
        return
    second = deepcopy(run)
    del run[position + 1 :]
    del second[first:position]
    for half, part in ((text, words[:offset]), (second[first], words[offset:])):
        half.text = part
        half.set(_SPACE, "preserve")
    run.addnext(second)


def _note_mark(body: Element, work: Document, place: str) -> Element | None:
    """For a passage in a note, the run that refers to it. Notes are read in the order of their marks."""
    note = _NOTE.match(place)
    if not note:
        return None
    labels = [each.label for each in work.sections if re.fullmatch(rf"{note[1]} \w+", each.label)]
    marks = dict(
        zip(dict.fromkeys(labels), body.xpath(f".//w:r[w:{note[1]}Reference]{_SHOWN}"), strict=False)
    )
    return marks.get(note[0])
