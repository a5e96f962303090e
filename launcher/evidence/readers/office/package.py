"""The ZIP package around a Word, Excel or PowerPoint file."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from launcher.evidence.errors import Unreadable
from launcher.evidence.readers import COMPOUND_FILE
from launcher.evidence.readers.archive import open_zip
from launcher.evidence.readers.job import Job


class Link(NamedTuple):
    kind: str
    """The last word of the relationship's type: "image", "comments"."""
    part: str


class Package:
    def __init__(self, data: bytes, job: Job) -> None:
        if data.startswith(COMPOUND_FILE):
            raise Unreadable(
                "encrypted, or in Office's old format under a new name; save it with no password"
            )
        self._zip = open_zip(data, job)
        self._members = {name.replace("\\", "/").lower(): name for name in self._zip.namelist()}
        self.names = sorted(self._members)

    @property
    def main(self) -> str:
        """The name of the part that holds the document, the workbook or the presentation."""
        for name in self.linked("", "officeDocument"):
            return name
        raise ValueError("it has no main part")

    def bytes_of(self, name: str) -> bytes:
        return self._zip.read(self._members[name]) if name in self._members else b""

    def part(self, name: str) -> Element:
        """A part, empty if it is absent."""
        if name not in self._members:
            return Element("absent")
        return _without_namespaces(ElementTree.fromstring(self.bytes_of(name)))

    def stream(self, name: str, piece: str) -> Iterator[Element]:
        """Each element of a large part as it ends. Those named `piece` are then emptied, to save memory."""
        with self._zip.open(self._members[name]) as file:
            for _, element in ElementTree.iterparse(file):
                element.tag = local_name(element.tag)
                yield element
                if element.tag == piece:
                    element.clear()

    def links(self, name: str) -> dict[str, Link]:
        """What a part refers to within the package, by the id under which it does."""
        folder, file = posixpath.split(name)
        links = {}
        for link in self.part(posixpath.join(folder, "_rels", f"{file}.rels")):
            target = posixpath.normpath(posixpath.join("/", folder, link.get("Target", "")))
            links[link.get("Id", "")] = Link(
                link.get("Type", "").rpartition("/")[2], target.lstrip("/").lower()
            )
        return links

    def linked(self, name: str, kind: str) -> list[str]:
        return [link.part for link in self.links(name).values() if link.kind == kind]

    def first_linked(self, name: str, kind: str) -> str:
        """The name of the one part of its kind; or a name that no part has."""
        return next(iter(self.linked(name, kind)), "absent")

    def linked_part(self, name: str, kind: str) -> Element:
        return self.part(self.first_linked(name, kind))


def value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val")


def is_on(setting: str | None) -> bool:
    return setting not in (None, "0", "false", "off", "none")


def is_set(element: Element, path: str) -> bool:
    """Whether a switch is there and on. One with no value is on."""
    found = element.find(path)
    return found is not None and is_on(found.get("val", "1"))


def _without_namespaces(root: Element) -> Element:
    """Office has two sets of them for the same names. Of `id` and `r:id`, the second is kept."""
    for element in root.iter():
        element.tag = local_name(element.tag)
        element.attrib = {local_name(key): text for key, text in sorted(element.attrib.items())}
    return root


def local_name(name: str) -> str:
    return name.rpartition("}")[2]
