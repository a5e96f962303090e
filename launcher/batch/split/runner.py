"""Recognise the files that set up a test runner, or that would be loaded in its place."""

import posixpath
import re
import sys
from pathlib import PurePosixPath

from launcher.batch.split import layout
from launcher.batch.split.reach import Reach
from launcher.batch.split.recipes import MAKEFILES
from launcher.batch.split.tools import LINTER_FILES, PYTHON_TOOLS
from launcher.repo.blobs import Tree

_SETTINGS = re.compile(
    r"""(^|/)(
    \.?pytest\.(ini|toml) | tox\.(ini|toml) | noxfile\.py | \.coveragerc
    | (site|user)customize(\.py|/__init__\.py) | [^/]*\.(dist|egg)-info/entry_points\.txt
    | (jest|vitest|karma|playwright|cypress|ava)([.-][\w-]+)*[.-](config|conf|setup|workspace)(\.[\w-]+)+
    | setup-?([Tt]ests?|[Jj]est|[Vv]itest)\.[cm]?[jt]sx? | \.mocharc(\.\w+)? | mocha\.opts | jasmine\.json
    | \.(taprc|nycrc|c8rc)(\.\w+)? | node_modules/\.bin/[^/]+
    | \.cargo/config(\.toml)? | \.config/nextest\.toml
    | \.mvn/[^/]+ | junit-platform\.properties | testng\.xml | META-INF/services/org\.junit[^/]+
    | \.rspec | phpunit\.xml(\.dist)? | [^/]*\.runsettings
    )$""",
    re.VERBOSE,
)
_LOADED_FOR_ALL = re.compile(
    r"conftest\.py|__init__\.py|(global-?)?[sS]etup\.[cm]?[jt]s|(spec|test)_helper\.rb"
)
_RUNNER_MODULES = {"unittest", "doctest", "pytest", "_pytest", "pluggy", "iniconfig"}
# What unittest and pytest import as they start. The folder of the check comes first on Python's path.
_IMPORTED_BY_RUNNERS = re.compile(
    r"argparse|ast|collections|contextlib|dataclasses|difflib|dis|enum|fnmatch|functools|gettext|importlib"
    r"|inspect|linecache|locale|logging|pathlib|pprint|re|runpy|shutil|signal|textwrap|tokenize|traceback"
    r"|typing|warnings|weakref"
)


def is_setting(path: str, reach: Reach) -> bool:
    """Whether all of the file is configuration of a runner, or of a linter that a check calls."""
    if path in reach.settings or _SETTINGS.search(path):
        return True
    name = posixpath.basename(path)
    return any(re.fullmatch(LINTER_FILES[tool], name) for tool in reach.programs & LINTER_FILES.keys())


def is_loaded_for_all_tests(test_path: str) -> bool:
    return bool(_LOADED_FOR_ALL.fullmatch(posixpath.basename(test_path)))


def is_shadow(new_path: str, before: Tree, after: Tree, reach: Reach) -> bool:
    """Whether a new file would be found in place of something that a check uses."""
    folder, name = posixpath.split(new_path)
    if name in MAKEFILES:
        return any(other in MAKEFILES for other in before.names(folder))
    if name.endswith(".pth"):  # also the suffix of PyTorch's weights, which lie elsewhere
        return folder in reach.folders or folder.endswith(("site-packages", "src"))
    if new_path in reach.make_targets:  # make would find the target up to date
        return True
    return _shadows_module(PurePosixPath(new_path), before, after, reach)


def _shadows_module(file: PurePosixPath, before: Tree, after: Tree, reach: Reach) -> bool:
    if file.suffix not in (".py", ".pyc"):
        return False
    module = file.parent if file.stem in ("__init__", "__main__") else file.with_suffix("")
    if module == file.parent and before.has(f"{module}.py"):  # a package wins over a module
        return layout.is_test(f"{module}.py", before) and after.has(f"{module}.py")
    if before.has(str(module)) or before.has(str(module.parent / "__init__.py")):
        return False  # part of a package, so not found under this name alone
    if module.name in _RUNNER_MODULES:
        return True
    if posixpath.dirname(module) in reach.folders:
        return module.name in PYTHON_TOOLS & reach.programs or bool(
            _IMPORTED_BY_RUNNERS.fullmatch(module.name)
        )
    return layout.is_test(f"{module}.py", before) and _is_importable(module, before)


def _is_importable(module: PurePosixPath, tree: Tree) -> bool:
    """Whether tests could already import this name. Runners put the tests' folder first on the path."""
    if module.name in sys.stdlib_module_names:
        return True
    roots = [folder / source for folder in module.parents[1:] for source in (".", "src")]
    places = [root / name for root in roots for name in (f"{module.name}.py", f"{module.name}/__init__.py")]
    return any(tree.has(str(place)) for place in places)
