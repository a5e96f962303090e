"""Does a file's name, or a name in its text, point to the work?"""

import re
import unicodedata
from pathlib import PurePosixPath

from launcher.evidence import Document

_VERSION_MARKS = re.compile(
    r"(?<![a-z])(?:v|ver|version|rev|draft|final|old|new|copy of|copy|backup|bak|clean|redline)"
    r"(?![a-z])[ _.-]*[\d.]*|\(\d+\)|副本|草稿|初稿|终稿|定稿|修改稿|修订稿|第.[稿版]|[\W_]"
)
# A name of three words can state a conclusion; `lease` is in the names of the lease's own papers.
_TELLING = re.compile(r"[^\W\d_]{2}(?:[\W_]+[^\W\d_]{2,}){2}|[\u4e00-\u9fff]{6}")


class WorkName:
    def __init__(self, name: str) -> None:
        self._name = folded_name(name)
        self._mention = re.compile(rf"(?<![a-z0-9_-]){re.escape(self._name)}(?![a-z0-9])")
        self._is_telling = bool(_TELLING.search(_VERSION_MARKS.sub(" ", PurePosixPath(self._name).stem)))

    def is_borne_by(self, file: Document) -> bool:
        """Whether the two names differ only in their suffix, or in marks such as `v2` and `draft`."""
        return _stem(folded_name(file.name)) == _stem(self._name)

    def is_given_away_by(self, file: Document) -> bool:
        name = folded_name(file.name)
        if self.is_borne_by(file) or (self._is_telling and _stem(self._name) in _stem(name)):
            return True
        return self._is_mentioned_in(name) or self._is_mentioned_in(folded_name(file.text))

    def _is_mentioned_in(self, text: str) -> bool:
        # A name with no suffix, such as `report`, is also a word.
        return "." in self._name and self._name in text and bool(self._mention.search(text))


def folded_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).lower()


def _stem(name: str) -> str:
    stem = PurePosixPath(name).stem
    return _VERSION_MARKS.sub("", stem) or stem
