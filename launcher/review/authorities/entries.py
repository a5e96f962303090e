"""An entry of an authority, and when two titles or two articles are the same."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import Protocol

from pydantic import BaseModel, ConfigDict

from launcher.errors import LaunchError
from launcher.evidence import Document, text_document
from launcher.review.numerals import in_digits, normalised

_NUMBER = re.compile(r"\d+(?:[.之-]\d+)*(?:[a-z](?![a-z]))?")
_AND = r"(?:\s*(?:[,&、~–—至到和及与或]|and|or|to|through|et|und|第))+\s*"
_MARK = r"(?:[§¶]+|(?<![a-z'’])(?:(?:art|sec|rule|reg|para|cl|ст)[^\W\d]*|ss?|rr?)\.?)"
_CITED = re.compile(
    rf"\d[\d.-]*(?:{_AND}\d+)*\s*[条條조](?:之\d+)?"
    rf"|(?:{_MARK}|c\.?f\.?r\.?|u\.?s\.?c\.?)"
    rf"\s*(?:[a-z]\.? ?)?{_NUMBER.pattern}(?:{_AND}{_NUMBER.pattern})*"
)
_RANGE = re.compile(
    rf"(?<![\d.-])(\d{{1,5}})\s*[条條]?\s*(?:[-–—~至到]|to|through|bis)\s*(?:第|{_MARK})?\s*(\d{{1,5}})(?!\.?\d)"
)
_LONGEST_RANGE = 50
"""A wider span, as in § 2-207, is one article's number."""
_REPEALED = re.compile(
    r"废止|廢止|失效|无效|已被?修[改订正]|未生效|未施行|历史版本"
    r"|repealed|superseded|replaced|revoked|expired|withdrawn|obsolete|overruled"
    r"|(?:not|no longer)[ _](?:yet[ _])?in[ _](?:force|effect)",
    re.IGNORECASE,
)
# (2018修正) or (as amended 2019), but not (2024年操作指引)
_EDITION = re.compile(
    r"\((?=[^()]*\d{4})(?:[\d\s,.年月日版-]|修[正订改]|as|in|amended|revised|revision|edition|version)+\)"
)


class Entry(BaseModel):
    """One article of one version of a law; or a whole document, where it has no articles."""

    model_config = ConfigDict(frozen=True)

    title: str
    article: str
    text: str
    version: str
    status: str
    repealed: bool
    recognised: bool = False
    """Its file was read by text recognition."""

    @property
    def label(self) -> str:
        state = ", ".join(filter(None, [self.version, self.status]))
        return " ".join(filter(None, [self.title, self.article, state and f"({state})"]))

    @property
    def shown(self) -> str:
        fields = self.model_dump(include={"title", "article", "version", "status"})
        fields["status"] = self.status or "not stated"
        return f"=== {'; '.join(f'{name}: {value}' for name, value in fields.items() if value)}\n{self.text}"

    @property
    def document(self) -> Document:
        return text_document(self.label, self.text)


class Unreachable(LaunchError):
    """The authorities could not be asked, which is not the same as their having no such entry."""


class Authorities(Protocol):
    """Both methods raise LaunchError when there can be no answer."""

    @property
    def titles(self) -> Collection[str]:
        """Those that it is known to hold."""

    async def article(self, title: str, article: str) -> list[Entry]:
        """`article` may be a range."""

    async def search(self, query: str, title: str = "") -> list[Entry]: ...


def says_repealed(status: str) -> bool:
    return bool(_REPEALED.search(status))


@lru_cache(maxsize=4096)
def law_of(title: str) -> str:
    """What all versions of a law have in common."""
    return re.sub(r"^\W*the |中华人民共和国|[\W_]", "", _EDITION.sub("", normalised(title)))


def same_title(given: str, title: str) -> bool:
    """A title may lack its year or its country. A guide to a law has a longer one, so it never matches."""
    return law_of(given) in (law_of(title), _short(title))


def names_title(text: str, title: str) -> bool:
    return bool(_short(title)) and _short(title) in law_of(text)


def same_article(given: str, article: str) -> bool:
    """By the first number, in any numerals: 第四十七条第一款 is in 47, and s 12(3) in Section 12."""
    return (_numbers(given)[:1] or given.strip()) == (_numbers(article)[:1] or article.strip())


def in_range(article: str) -> list[str]:
    """The numbers of "12-15", "Articles 12 to 15" or 第十二条至第十五条. Empty for a single article."""
    found = _RANGE.search(in_digits(article))
    return _between(found) if found else []


def cites_article(citation: str, article: str) -> bool:
    """Only a number that is cited as an article counts: not the 5 of "within five years"."""
    text = re.sub(r"(?<=\w)(?:\(\w{1,4}\))+", "", in_digits(citation))  # s 12(3) cites no s 3
    cited = set()
    for mention in _CITED.finditer(text):
        for number in _numbers(mention[0]):
            cited.update([number, *number.split("-")])
        for span in _RANGE.finditer(text, mention.start()):
            if span.start() < mention.end():
                cited.update(_between(span))
    wanted = in_range(article) or _numbers(article)[:1]
    return bool(wanted) and cited.issuperset(wanted)


def _between(span: re.Match[str]) -> list[str]:
    first, last = int(span[1]), int(span[2])
    if not 0 < last - first < _LONGEST_RANGE:
        return []
    return [str(number) for number in range(first, last + 1)]


def _numbers(text: str) -> list[str]:
    return _NUMBER.findall(re.sub("[条條]之", "之", in_digits(text)))


def _short(title: str) -> str:
    return re.sub(r"(?<=\D)\d{4}$", "", law_of(title))
