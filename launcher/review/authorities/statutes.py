"""A folder of statutes, one version of one law in each file, cut into articles."""

import math
import re
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from difflib import SequenceMatcher
from pathlib import PurePosixPath

from launcher.errors import LaunchError
from launcher.evidence import Document, Materials
from launcher.review.authorities.dates import Day, commencement, day_of, lapse, latest, made
from launcher.review.authorities.entries import (
    Entry,
    in_range,
    law_of,
    same_article,
    same_title,
    says_repealed,
)
from launcher.review.numerals import NUMERALS

_RESULTS = 10
_ARTICLE = re.compile(
    rf"^[#*_ \t\u3000]*(第[{NUMERALS}\d]+条(?:之[{NUMERALS}]+)?(?=[\s*【（]|$)"
    r"|(?:(?:Article|Art\.|Section|Sec\.|Rule|Regulation|ARTICLE|SECTION|SEC\.) +|§ *)"
    # "Section 4 applies" at the start of a line is a reference that was wrapped, not a heading.
    r"\d+(?:[.-]\d+)*[A-Za-z]?(?=[.:*]* *$|[.:*]* +[^a-z\s]))",
    re.MULTILINE,
)
_DIVISION = re.compile(rf"(?:\n[\s\u200b]*+(?:#+ |第[{NUMERALS}]+[编章节]\s).*+)*+[\s\u200b]*+\Z")
# Chinese has no spaces, so there each pair of neighbouring characters counts as a word.
_WORD = re.compile(r"(?=([\u4e00-\u9fff]{2}|(?<![^\W\u4e00-\u9fff])[^\W\u4e00-\u9fff]+))")
_FIELDS = {
    "title": "title|标题",
    "version": "version|版本",
    "status": "status|时效性|效力状态|状态",
    "effective": "effective|in force from|施行日期|生效日期",
    "lapsed": "repealed|expire[sd]|失效日期|废止日期",
}


@dataclass(frozen=True)
class _Law:
    title: str
    version: str
    status: str
    start: Day
    """When this version took effect; empty if the file does not say."""
    end: Day
    """When it lapsed, likewise."""
    states_end: bool
    """`end` has a line of its own. In running text, it may be that of another law."""
    articles: list[tuple[str, str]]
    recognised: bool


class Statutes:
    def __init__(self, files: Materials, as_of: date | None = None) -> None:
        """Each entry has the status that it had on `as_of`, or has today."""
        laws = [_read(document) for document in files if document.text.strip()]
        if not laws:
            raise LaunchError(f"{files.folder} holds no authority that can be read. Put the statutes there.")
        starts = defaultdict(list)
        for law in laws:
            starts[law_of(law.title)].append(law.start)
        self.titles = sorted({law.title for law in laws})
        self.entries: list[Entry] = []
        for law in laws:
            status = _status(law, starts[law_of(law.title)], as_of)
            about = {"title": law.title, "version": law.version, "recognised": law.recognised}
            about |= {"status": status, "repealed": says_repealed(status)}
            self.entries += [
                Entry.model_validate(about | {"article": article, "text": text})
                for article, text in law.articles
            ]

    async def article(self, title: str, article: str) -> list[Entry]:
        """Every version of it, so that a reader sees what has changed."""
        wanted = [*in_range(article), article]
        return [
            entry
            for entry in self._titled(title)
            if not entry.article or any(same_article(each, entry.article) for each in wanted)
        ]

    async def search(self, query: str, title: str = "") -> list[Entry]:
        """The entries with the most of the query's words, rare ones above all; of equals, those in force."""
        entries = self._titled(title) if title else self.entries
        texts = [" ".join(f"{each.title} {each.article} {each.text}".casefold().split()) for each in entries]
        scores = [0.0] * len(entries)
        for word in dict.fromkeys(_WORD.findall(query.casefold())):
            holders = [index for index, text in enumerate(texts) if word in text]
            for index in holders:
                scores[index] += math.log(1 + len(entries) / len(holders))
        ranked = sorted(zip(scores, entries, strict=True), key=lambda each: (-each[0], each[1].repealed))
        return [entry for score, entry in ranked[:_RESULTS] if score or (title and not entry.article)]

    def _titled(self, title: str) -> list[Entry]:
        if same := {each for each in self.titles if same_title(title, each)}:
            return [entry for entry in self.entries if entry.title in same]
        # A law that is missing, or is known by a short name, must not look like a law without that article.
        nearest = sorted(
            self.titles, key=lambda each: -SequenceMatcher(None, law_of(title), law_of(each)).ratio()
        )
        raise LaunchError(
            f"No authority has the title {title}. The nearest are: {'; '.join(nearest[:_RESULTS])}. "
            "If the work means one of them, give that as `title`, and the work's name for it as `cited_as`."
        )


def _status(law: _Law, versions: list[Day], as_of: date | None) -> str:
    """`versions` holds the start of each version of this law."""
    day = day_of(as_of or date.today())
    if law.start > day:
        return "not yet in force"
    later_starts = [start for start in versions if law.start and start > law.start]
    successor = min(later_starts, default=())
    end = min(filter(None, (law.end, successor)), default=())
    if as_of and end > day:  # a stated status is today's
        return f"in force on {as_of}"
    if successor and successor <= day and (as_of or not law.status):
        return law.status if says_repealed(law.status) else "superseded"
    if law.states_end and law.end and law.end <= day and not says_repealed(law.status):
        return "expired"
    return law.status


def _read(document: Document) -> _Law:
    text = document.text.replace("\xa0", " ")  # typesetters bind "Article" to its number
    headings = list(_ARTICLE.finditer(text))
    head = text[: headings[0].start()] if headings else text[:2000]
    stated = {name: _field(head, labels) for name, labels in _FIELDS.items()}
    stem = PurePosixPath(document.name).stem
    # Without a stated version, a law is as old as the last date above its first article.
    version = stated["version"] or "-".join(f"{part:02}" for part in made(head) or made(stem))
    start = latest(stated["effective"]) or max(latest(version), commencement(text))
    return _Law(
        title=stated["title"] or _first_line(head)[:200] or stem,
        version=version,
        status=stated["status"],
        start=start,
        end=lapse(head),
        states_end=bool(stated["lapsed"]),
        articles=_articles(text, headings) or [("", text)],
        recognised=document.is_recognised(0, len(text)),
    )


def _first_line(head: str) -> str:
    without_frontmatter = re.sub(r"(?s)\A---\s.*?\n---\s", "", head)
    lines = (line.strip("#*_ \t\r\u3000") for line in without_frontmatter.splitlines())
    return next(filter(None, lines), "")


def _articles(text: str, headings: list[re.Match[str]]) -> list[tuple[str, str]]:
    """Each one's number and text, less the headings of the chapter that follows it."""
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    articles = []
    for heading, end in zip(headings, ends, strict=False):
        body = _DIVISION.sub("", text[heading.end() : end])
        articles.append((heading[1], body.lstrip("*_.: ").strip()))
    return articles


def _field(head: str, labels: str) -> str:
    found = re.search(rf"(?im)^[^\w\n]*(?:{labels})[* ]*[:：](.+)", head)
    return found[1].strip(" \t\r\"'*") if found else ""
