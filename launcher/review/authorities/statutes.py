"""A folder of statutes, one version of one law in each file, cut into articles."""

import re
import time
from dataclasses import dataclass
from pathlib import PurePosixPath

from launcher.errors import LaunchError
from launcher.evidence import Document, Materials
from launcher.review.authorities.entries import (
    NUMERALS,
    Entry,
    law_of,
    same_article,
    same_title,
    says_repealed,
)

_RESULTS = 10
_ARTICLE = re.compile(
    rf"^[#*_ \t\u3000]*(第[{NUMERALS}\d]+条(?:之[{NUMERALS}]+)?(?=[\s*【（]|$)"
    r"|(?:(?:Article|Art\.|Section|Sec\.|Rule|Regulation|ARTICLE|SECTION|SEC\.) +|§ *)"
    # "Section 4 applies" at the start of a line is a reference that was wrapped, not a heading.
    r"\d+(?:[.-]\d+)*[A-Za-z]?(?=[.:*]* *$|[.:*]* +[^a-z\s]))",
    re.MULTILINE,
)
_DIVISION = re.compile(rf"^(?:#+ .*|[ \u3000]*第[{NUMERALS}]+[编章节]\s.*)\s*\Z", re.MULTILINE)
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)(?!\d)(?:[-年](\d\d?)[-月](\d\d?))?")
_FIELDS = {"title": "title|标题", "version": "version|版本", "status": "status|时效性|效力状态|状态"}


@dataclass(frozen=True)
class _Law:
    title: str
    version: str
    status: str
    articles: list[tuple[str, str]]

    @property
    def date(self) -> tuple[int, ...]:
        return max(_dates(self.version), default=())


class Statutes:
    def __init__(self, files: Materials) -> None:
        laws = [_read(document) for document in files if document.text.strip()]
        if not laws:
            raise LaunchError(f"{files.folder} holds no authority that can be read. Put the statutes there.")
        latest = {law_of(law.title): law.date for law in sorted(laws, key=lambda law: law.date)}
        self._entries: list[Entry] = []
        for law in laws:
            status = law.status or ("superseded" if () < law.date < latest[law_of(law.title)] else "")
            about = {"title": law.title, "version": law.version, "status": status}
            self._entries += [
                Entry(**about, article=article, text=text, repealed=says_repealed(status))
                for article, text in law.articles
            ]

    async def article(self, title: str, article: str) -> list[Entry]:
        """Every version of it, so that a reader sees what has changed."""
        titled = {each for each in {entry.title for entry in self._entries} if same_title(title, each)}
        entries = (entry for entry in self._entries if entry.title in titled)
        return [entry for entry in entries if not entry.article or same_article(article, entry.article)]

    async def search(self, query: str) -> list[Entry]:
        """The entries with the most of the query's words; of equals, those in force."""
        words = query.casefold().split()

        def score(entry: Entry) -> tuple[int, bool]:
            text = " ".join(f"{entry.title} {entry.article} {entry.text}".casefold().split())
            return sum(word in text for word in words), not entry.repealed

        scored = sorted(((score(entry), entry) for entry in self._entries), key=lambda x: x[0], reverse=True)
        return [entry for (found, _), entry in scored[:_RESULTS] if found]


def _read(document: Document) -> _Law:
    text = document.text.replace("\xa0", " ")  # typesetters bind "Article" to its number
    starts = list(_ARTICLE.finditer(text))
    head = text[: starts[0].start()] if starts else text[:2000]
    stated = {name: _field(head, labels) for name, labels in _FIELDS.items()}
    lines = re.sub(r"(?s)\A---\s.*?\n---\s", "", head).splitlines()
    first_line = next(filter(None, (line.strip("#*_ \t\r\u3000") for line in lines)), "")
    stem = PurePosixPath(document.name).stem
    # Without a stated version, a law is as old as the last date above its first article.
    date = max(_dates(head) or _dates(stem), default=())
    ends = [start.start() for start in starts[1:]] + [len(text)]
    articles = [
        (start[1], _DIVISION.sub("", text[start.end() : end]).lstrip("*_.: ").strip())
        for start, end in zip(starts, ends, strict=False)
    ]
    return _Law(
        stated["title"] or first_line[:200] or stem,
        stated["version"] or "-".join(f"{part:02}" for part in date),
        stated["status"],
        articles or [("", text)],
    )


def _field(head: str, labels: str) -> str:
    found = re.search(rf"(?im)^[^\w\n]*(?:{labels})[* ]*[:：](.+)", head)
    return found[1].strip(" \t\r\"'*") if found else ""


def _dates(text: str) -> list[tuple[int, ...]]:
    """Those that have come. A version of next year's supersedes nothing yet."""
    dates = (tuple(int(part) for part in date if part) for date in _DATE.findall(text))
    return [date for date in dates if date <= time.localtime()[:3]]
