"""Read a Makefile or a justfile as blocks, and find the ones that a target depends on."""

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from launcher.batch.split.pieces import Piece
from launcher.batch.split.shell import resolve
from launcher.repo.blobs import Tree

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")  # in the order in which make looks
JUSTFILES = ("justfile", "Justfile", ".justfile")

_VARIABLE = re.compile(r"(?:(?:override|export|alias)\s+)*(?:define\s+([\w.-]+)|([\w.-]+)\s*[:+?!]*=\s*(.*))")
_RULE = re.compile(r"([^:#\s][^:#]*?)\s*::?(?!=)([^;#]*);?(.*)")
_INCLUDE = re.compile(r"(?:-?include|sinclude|import\??)\s+(.*)")
_OPENS = re.compile(r" *(if(n?eq|n?def)|((override|export) +)*define)\b")
_CLOSES = re.compile(r" *(endif|endef)\b")
_REFERENCE = re.compile(r"\$[({](?:call )?([\w.-]+)(?::[^)}]*)?[)},]|\$([A-Za-z])|\{\{\s*([\w-]+)\s*\}\}")
_COMPILES = re.compile(
    r"\$[({](CC|CXX|AR|LD|LINK\.\w+|COMPILE\.\w+)[)}]|\b(cc|gcc|g\+\+|clang|javac|rustc)\s"
)
_SOURCE_FILE = re.compile(r"\S+\.(c|cc|cpp|h|hpp|o)")
_TEST_NAME = re.compile(r"test|check", re.IGNORECASE)
# These change how every recipe runs.
_GLOBAL = {"SHELL", ".SHELLFLAGS", "MAKEFLAGS", "GNUMAKEFLAGS", "MAKE", "PATH", ".RECIPEPREFIX", "VPATH"}
_GLOBAL |= {".IGNORE", ".ONESHELL", ".DEFAULT", ".DEFAULT_GOAL", "%", ".EXPORT_ALL_VARIABLES"}
_MAX_EXPANSIONS = 5
_MAX_EXPANDED_LENGTH = 100_000


@dataclass(frozen=True)
class Block:
    """A rule with its recipe, a variable, a directive, or a conditional with all that it holds."""

    text: str
    targets: tuple[str, ...] = ()
    prerequisites: str = ""
    recipe: str = ""
    variables: tuple[tuple[str, str], ...] = ()
    is_global: bool = False

    @property
    def names(self) -> list[str]:
        return [*self.targets, *(name for name, _ in self.variables)]

    @property
    def is_build_rule(self) -> bool:
        return bool(_COMPILES.search(self.recipe)) and not _TEST_NAME.search(" ".join(self.targets))

    @property
    def lists_sources(self) -> bool:
        """Whether it is a variable such as `SRCS = a.c b.c`, which a test program shares with the product."""
        files = " ".join(value for _, value in self.variables).split()
        return bool(files) and all(
            _SOURCE_FILE.fullmatch(file) and not _TEST_NAME.search(file) for file in files
        )

    def defines(self, wanted: Collection[str]) -> bool:
        patterns = [name.replace("%", "*") for name in self.names]
        return any(fnmatchcase(name, pattern) for pattern in patterns for name in wanted)


def is_recipe_file(path: str) -> bool:
    return posixpath.basename(path) in MAKEFILES + JUSTFILES


def _is_just(path: str) -> bool:
    return path.lower().endswith(("justfile", ".just"))


def _blocks(text: str, just: bool) -> list[Block]:
    return [_block(chunk, just) for chunk in _chunks(text, just)]


def _chunks(text: str, just: bool) -> Iterator[str]:
    """Each statement with the lines that belong to it. Comments go with the statement above."""
    chunk, depth, continued = "", 0, False
    for line in re.findall(r".*\n|.+", text):
        is_inner = line.startswith(("\t", " ") if just else "\t") or line.strip()[:1] in ("", "#")
        if chunk and not (depth or continued or is_inner):
            yield chunk
            chunk = ""
        chunk += line
        depth = max(depth + bool(_OPENS.match(line)) - bool(_CLOSES.match(line)), 0)
        continued = line.rstrip("\r\n").endswith("\\") or (just and line.startswith("["))
    if chunk:
        yield chunk


def _block(text: str, just: bool) -> Block:
    lines = re.sub(r"\\\r?\n", " ", text).splitlines()
    lines = [line for line in lines if line.strip()[:1] not in ("", "#") and not line.startswith("[")]
    if not lines:
        return Block(text)
    first, rest = lines[0].strip(), lines[1:]
    if first.startswith("if") and _OPENS.match(first):
        return _conditional(text, rest)
    if variable := _VARIABLE.match(first):
        name = variable[1] or variable[2]
        value = "\n".join(rest[:-1]) if variable[1] else variable[3]
        is_global = name in _GLOBAL or first.startswith("export") or name.startswith(("PYTEST", "PYTHONPATH"))
        return Block(text, variables=((name, value.strip("\"'") if just else value),), is_global=is_global)
    if not first.startswith(("set ", "$(eval")) and (rule := _RULE.match(first)):
        targets = tuple(rule[1].lstrip("@").split()[: 1 if just else None])
        recipe = "\n".join(line.lstrip(" \t@+-") for line in (rule[3], *rest))
        return Block(text, targets, rule[2], recipe, is_global=bool(_GLOBAL.intersection(targets)))
    return Block(text, is_global=True)


def _conditional(text: str, lines: Sequence[str]) -> Block:
    inner = [line for line in lines if not (_OPENS.match(line) or re.match(r" *(else|endif)\b", line))]
    blocks = _blocks("\n".join(inner), just=False)
    is_in_recipe = any(line.startswith("\t") for line in inner[:1])
    return Block(
        text,
        tuple(target for block in blocks for target in block.targets),
        " ".join(block.prerequisites for block in blocks),
        "\n".join(block.recipe for block in blocks),
        tuple(variable for block in blocks for variable in block.variables),
        is_global=is_in_recipe or any(block.is_global for block in blocks),
    )


class Book:
    """A Makefile or justfile together with the files that it includes."""

    def __init__(self, blocks: Sequence[Block], paths: Sequence[str] = ()) -> None:
        self.paths = paths
        self._blocks = blocks
        self._values = {"MAKE": "make", "CURDIR": "."}
        for block in blocks:
            self._values.update(block.variables)

    @classmethod
    def read(cls, tree: Tree, folder: str, names: Sequence[str]) -> "Book":
        paths = [resolve(folder, name) for name in names]
        blocks: list[Block] = []
        for path in paths:  # grows as includes are found
            blocks += _blocks(tree.text(path), _is_just(path))
            includes = filter(None, map(_INCLUDE.match, tree.text(path).splitlines()))
            included = {resolve(folder, name.strip("\"'")) for line in includes for name in line[1].split()}
            paths += sorted(included.difference(paths))
        return cls(blocks, paths)

    def default_goal(self) -> list[str]:
        if ".DEFAULT_GOAL" in self._values:
            return self._values[".DEFAULT_GOAL"].split()
        return [target for target in self._targets() if not target.startswith(".") and "%" not in target][:1]

    def test_goals(self) -> list[str]:
        return [target for target in self._targets() if _TEST_NAME.match(target)]

    def needed_by(self, goals: Iterable[str]) -> set[str]:
        """The goals, their prerequisites, and the variables that those use. Rules that compile are code."""
        needed = set(goals)
        built = {target for block in self._blocks if block.is_build_rule for target in block.targets}
        products = (built | set(self._expand(" ".join(built)).split())) - needed
        while True:
            found = set(needed)
            for block in self._deciding(needed):
                found.update(use[use.lastindex or 0] for use in _REFERENCE.finditer(block.text))
                found.update(re.findall(r"[^\s()|&]+", self._expand(block.prerequisites)))
            found -= products
            if found <= needed:
                return needed
            needed |= found

    def is_action(self, name: str) -> bool:
        """Whether this is a target that is meant to run every time, though make is not told so."""
        phony = " ".join(block.prerequisites for block in self._blocks if ".PHONY" in block.targets)
        recipes = [block.recipe for block in self._blocks if name in block.targets]
        makes_it = any(
            "$@" in recipe or f"> {name}" in recipe or f"-o {name}" in recipe for recipe in recipes
        )
        return bool(recipes) and not makes_it and name not in phony.split()

    def recipes(self, names: Collection[str]) -> list[tuple[str, str]]:
        """Each target among the names, with its recipe as a shell script."""
        rules = [block for block in self._deciding(names) if block.targets]
        return [(rule.targets[0], self._as_script(rule.recipe)) for rule in rules]

    def _as_script(self, recipe: str) -> str:
        # Each line has a shell of its own, so a `cd` ends with its line.
        lines = self._expand(recipe).replace("$$", "$").splitlines()
        return "\n".join(f"( {line}\n)" for line in lines if line.strip())

    def _deciding(self, names: Collection[str]) -> list[Block]:
        return [block for block in self._blocks if self.decides(block, names)]

    def decides(self, block: Block, names: Collection[str]) -> bool:
        if block.is_global:
            return True
        if block.is_build_rule or block.lists_sources:
            return any(target in names for target in block.targets)
        expanded_targets = self._expand(" ".join(block.targets)).split()
        return block.defines(names) or any(target in names for target in expanded_targets)

    def _targets(self) -> list[str]:
        return [target for block in self._blocks for target in block.targets]

    def _expand(self, text: str) -> str:
        for _ in range(_MAX_EXPANSIONS):
            if len(text) < _MAX_EXPANDED_LENGTH:
                text = _REFERENCE.sub(lambda use: self._values.get(use[use.lastindex or 0], use[0]), text)
        return text


def pieces(path: str, called: Collection[str], texts: Sequence[str]) -> list[list[Piece]]:
    """Versions of one file, cut into what decides the tests or the `called` names, and the rest."""
    versions = [_blocks(text, _is_just(path)) for text in texts]
    books = [Book(blocks) for blocks in versions]
    names = set(called).union(*(book.needed_by(book.test_goals()) for book in books))
    return [
        [piece for block in blocks for piece in _pieces(block, book, names)]
        for blocks, book in zip(versions, books, strict=True)
    ]


def _pieces(block: Block, book: Book, names: Collection[str]) -> list[Piece]:
    if block.targets == (".PHONY",):  # one line serves targets of both kinds
        return [
            Piece(f".PHONY {name}", f".PHONY: {name}\n", name in names)
            for name in block.prerequisites.split()
        ]
    return [Piece(" ".join(block.names) or block.text.strip(), block.text, book.decides(block, names))]
