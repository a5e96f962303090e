"""What a page's style sheets do to the look of its text."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

import tinycss2
from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from launcher.evidence.errors import MEGABYTE

_PROPERTIES = {
    "display",
    "visibility",
    "opacity",
    "font-size",
    "color",
    "background",
    "background-color",
    "background-image",
    "text-decoration",
    "text-decoration-line",
    "text-transform",
    "vertical-align",
    "overflow",
    "height",
    "max-height",
    "position",
    "top",
    "left",
    "transition",
    "transition-property",
    "animation",
    "animation-name",
    "text-indent",
}
_OTHER_MEDIA = re.compile(r"print|speech|max-(?:device-)?width|prefers-|\bnot\b")  # than a desktop's screen
_LARGEST_SHEET = 5 * MEGABYTE

Style = dict[str, str]


class _Declaration(NamedTuple):
    """They sort as the cascade does, from the weakest to the strongest."""

    is_important: bool
    specificity: tuple[int, ...]
    order: int
    name: str
    value: str


class Styles:
    def __init__(self, page: LexborHTMLParser, folder: Path | None) -> None:
        self._declared: defaultdict[int, list[_Declaration]] = defaultdict(list)
        self._count = 0
        for sheet in _sheets(page, folder):
            for rule in _rules(tinycss2.parse_stylesheet(sheet, skip_comments=True)):
                self._apply(rule, page)

    def of(self, node: LexborNode) -> Style:
        """What is declared for the element itself, and not inherited."""
        declared = self._declared.get(node.mem_id, [])
        if inline := node.attributes.get("style"):
            declared = declared + [
                _Declaration(is_important, (1_000,), order, name, value)
                for order, (is_important, name, value) in enumerate(_declarations(inline))
            ]
        return {declaration.name: declaration.value for declaration in sorted(declared)}

    def _apply(self, rule: Any, page: LexborHTMLParser) -> None:
        if not (declarations := _declarations(rule.content)):
            return
        for selector in _selectors(rule.prelude):
            specificity = _specificity(selector)
            for node in _matches(page, tinycss2.serialize(selector)):
                self._declared[node.mem_id] += (
                    _Declaration(is_important, specificity, self._count + order, name, value)
                    for order, (is_important, name, value) in enumerate(declarations)
                )
        self._count += len(declarations)


def _sheets(page: LexborHTMLParser, folder: Path | None) -> Iterator[str]:
    for node in page.css("style, link[rel~=stylesheet i]"):
        if not _is_for_screen(node.attributes.get("media") or ""):
            continue
        if node.tag == "style":
            yield node.text()
        elif folder and (path := _saved_sheet(folder, node.attributes.get("href") or "")):
            yield path.read_bytes().decode("utf-8-sig", "replace")


def _saved_sheet(folder: Path, link: str) -> Path | None:
    """A browser saves a page's sheets beside it or below it. Nothing else is opened."""
    path = (folder / unquote(link.partition("?")[0])).resolve()
    is_saved = path.is_relative_to(folder) and os.path.isfile(path)
    return path if is_saved and path.stat().st_size < _LARGEST_SHEET else None


def _rules(rules: Iterable[Any]) -> Iterator[Any]:
    for rule in rules:
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule" and rule.content and _is_in_force(rule):
            yield from _rules(tinycss2.parse_rule_list(rule.content, skip_comments=True))


def _is_in_force(group: Any) -> bool:
    is_group = group.lower_at_keyword in ("media", "supports", "layer")
    return is_group and _is_for_screen(tinycss2.serialize(group.prelude))


def _is_for_screen(media: str) -> bool:
    return any(not _OTHER_MEDIA.search(query) for query in media.lower().split(","))


def _declarations(block: Any) -> list[tuple[bool, str, str]]:
    return [
        (
            entry.important,
            entry.lower_name.removesuffix("-line"),
            tinycss2.serialize(entry.value).strip().lower(),
        )
        for entry in tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True)
        if entry.type == "declaration" and entry.lower_name in _PROPERTIES
    ]


def _selectors(prelude: list[Any]) -> list[list[Any]]:
    return [list(tokens) for is_comma, tokens in groupby(prelude, lambda token: token == ",") if not is_comma]


def _specificity(selector: list[Any]) -> tuple[int, int, int]:
    ids = sum(token.type == "hash" for token in selector)
    named = sum(token in (".", ":") for token in selector)
    attributes = sum(token.type == "[] block" for token in selector)
    names = sum(token.type in ("ident", "function") for token in selector)
    return ids, named + attributes, names - named


def _matches(page: LexborHTMLParser, selector: str) -> list[LexborNode]:
    try:
        return page.css(selector)
    except SelectolaxError:  # a browser, too, skips a selector that it does not know
        return []
