"""Move the test settings between two versions of a pom.xml."""

import re
from xml.dom.minidom import Document, Element, parseString
from xml.parsers.expat import ExpatError

_TEST_PLUGIN = re.compile(r"maven-(surefire|failsafe)-plugin")
_TEST_TAG = re.compile(
    r"skip(Tests|ITs|Main)|test|test[A-Z]\w*|maven\.test\..*|(surefire|failsafe)\..*|argLine|(excludedG|g)roups"
)


def graft(code: bytes, tests: bytes) -> bytes:
    """The first pom with the test settings of the second."""
    try:
        of_code, of_tests = parseString(code or b"<project/>"), parseString(tests or b"<project/>")
    except (ExpatError, LookupError) as error:
        raise ValueError("pom.xml is not well-formed") from error
    unwanted, wanted = _settings(_root(of_code)), _settings(_root(of_tests))
    if list(map(_placed, unwanted)) == list(map(_placed, wanted)):
        return code
    for setting in unwanted:
        assert setting.parentNode
        setting.parentNode.removeChild(setting)
    for setting in wanted:
        _counterpart(_parent(setting), of_code).appendChild(of_code.importNode(setting, deep=True))
    if _leaves(_root(of_code)) == _leaves(_root(of_tests)):
        return tests
    return of_code.toxml(encoding="utf-8")


def _settings(element: Element) -> list[Element]:
    found = []
    for child in _children(element):
        is_plugin = child.tagName == "plugin" and _TEST_PLUGIN.fullmatch(_name(child))
        found += [child] if is_plugin or _TEST_TAG.fullmatch(child.tagName) else _settings(child)
    return found


def _counterpart(element: Element | None, document: Document) -> Element:
    """The element at the same place in another document, made if it is not there."""
    if element is None or _parent(element) is None:
        return _root(document)
    parent = _counterpart(_parent(element), document)
    for child in _children(parent):
        if (child.tagName, _name(child)) == (element.tagName, _name(element)):
            return child
    made = document.createElement(element.tagName)
    for child in _children(element):
        if child.tagName in ("id", "groupId", "artifactId", "activation"):
            made.appendChild(document.importNode(child, deep=True))
    parent.appendChild(made)
    return made


def _placed(element: Element) -> str:
    """An element's content, after the way to it."""
    description = "".join(element.toxml().split())
    parent = _parent(element)
    while parent:
        description = f"{parent.tagName}[{_name(parent) if _parent(parent) else ''}]/{description}"
        parent = _parent(parent)
    return description


def _leaves(root: Element) -> list[str]:
    elements = root.getElementsByTagName("*")
    return sorted(_placed(each) for each in elements if not _children(each) and _text(each))


def _name(element: Element) -> str:
    return "".join(_text(child) for child in _children(element) if child.tagName in ("id", "artifactId"))


def _text(element: Element) -> str:
    return "".join(child.nodeValue or "" for child in element.childNodes).strip()


def _children(element: Element) -> list[Element]:
    return [child for child in element.childNodes if isinstance(child, Element)]


def _parent(element: Element) -> Element | None:
    return element.parentNode if isinstance(element.parentNode, Element) else None


def _root(document: Document) -> Element:
    assert document.documentElement
    return document.documentElement
