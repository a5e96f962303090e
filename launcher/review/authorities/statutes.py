"""A folder of statutes, one version of one law in each file, cut into articles."""

import math
import re
import time
from dataclasses import dataclass
from difflib import SequenceMatcher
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
_DIVISION = re.compile(rf"(?:\n[\s\u200b]*+(?:#+ |第[{NUMERALS}]+[编章节]\s).*+)*+[\s\u200b]*+\Z")
# Chinese has no spaces, so there each pair of neighbouring characters counts as a word.
_WORD = re.compile(r"(?=([\u4e00-\u9fff]{2}|(?<![^\W\u4e00-\u9fff])[^\W\u4e00-\u9fff]+))")
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)(?!\d)(?:[-年](\d\d?)[-月](\d\d?))?")
# The day that an old version lapsed, or was saved, must not make it the newest.
_LATER_EVENT = re.compile(
    r"(?:\b(?:repealed|expire[sd]|downloaded|retrieved|accessed|printed)\b|(?:失效|废止|下载|打印)(?:日期|时间|于)).*"
    r"|\d{4}年\d\d?月\d\d?日起?被?(?:废止|失效)",
    re.IGNORECASE,
)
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
        self.entries: list[Entry] = []
        for law in laws:
            status = law.status or ("superseded" if () < law.date < latest[law_of(law.title)] else "")
            about = {"title": law.title, "version": law.version, "status": status}
            self.entries += [
                Entry(**about, article=article, text=text, repealed=says_repealed(status))
                for article, text in law.articles
            ]

    async def article(self, title: str, article: str) -> list[Entry]:
        """Every version of it, so that a reader sees what has changed."""
        return [
            each for each in self._titled(title) if not each.article or same_article(article, each.article)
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
        titles = sorted({entry.title for entry in self.entries})
        if same := {each for each in titles if same_title(title, each)}:
            return [entry for entry in self.entries if entry.title in same]
        # A law that is missing, or is known by a short name, must not look like a law without that article.
        titles.sort(key=lambda each: -SequenceMatcher(None, law_of(title), law_of(each)).ratio())
        raise LaunchError(
            f"No authority has the title {title}. The nearest are: {'; '.join(titles[:_RESULTS])}"
        )


def _read(document: Document) -> _Law:
    text = document.text.replace("\xa0", " ")  # typesetters bind "Article" to its number
    starts = list(_ARTICLE.finditer(text))
    head = text[: starts[0].start()] if starts else text[:2000]
    stated = {name: _field(head, labels) for name, labels in _FIELDS.items()}
    lines = re.sub(r"(?s)\A---\s.*?\n---\s", "", head).splitlines()
    first_line = next(filter(None, (line.strip("#*_ \t\r\u3000") for line in lines)), "")
    stem = PurePosixPath(document.name).stem
    # Without a stated version, a law is as old as the last date above its first article.
    date = max(_dates(_LATER_EVENT.sub("", head)) or _dates(stem), default=())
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
