"""Follow the checks' commands through scripts, make, npm, tox and nox, to the files that decide them."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from launcher.batch.split import nox, npm, recipes, scripts, tox
from launcher.batch.split.shell import Call, calls, resolve
from launcher.batch.split.tools import TEST_RUNNERS
from launcher.repo.blobs import Tree

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_RUN_SEVERAL = ("npm-run-all", "run-s", "run-p")
_IN_ALL_PACKAGES = {"--workspaces", "-ws", "workspaces", "--recursive", "-r", "--filter"}
_SAYS_NOTHING = {"echo", "printf", "exit", "true", "rm", ":"}
_CONFIG_OPTIONS = ("-c", "--config", "--config-file", "--rcfile")


@dataclass
class Reach:
    """What the checks use. Paths are from the top of the repository."""

    folders: set[str] = field(default_factory=lambda: {""})
    """Where their programs run."""
    programs: set[str] = field(default_factory=set)
    scripts: set[str] = field(default_factory=set)
    """Scripts whose exit code is a check's."""
    settings: set[str] = field(default_factory=set)
    """Files that a runner or a script is told to load."""
    given_to_runners: set[str] = field(default_factory=set)
    make_targets: set[str] = field(default_factory=set)
    """The targets that are called, as the paths of files that would satisfy them."""
    parts: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """For a Makefile, justfile or package.json: the names of the targets, variables and scripts in use."""


def reach_of(checks: Sequence[str], trees: Sequence[Tree]) -> Reach:
    """What the checks use in any of the trees."""
    reach = Reach()
    for tree in trees:
        follower = _Follower(tree, reach)
        for check in checks:
            with suppress(RecursionError):  # a script nested beyond all reason
                follower.command(check, "")
    return reach


class _Follower:
    """Where `is_verdict` is false, a call is a mere step: only scripts that are named like checks count."""

    def __init__(self, tree: Tree, reach: Reach) -> None:
        self._tree = tree
        self._reach = reach
        self._followed: set[tuple[object, ...]] = set()

    def command(self, command: str, folder: str, is_verdict: bool = True) -> None:
        found = [call for call in calls(command, folder) if call.program not in _SAYS_NOTHING]
        for index, call in enumerate(found):
            self._call(call, is_verdict and scripts.is_verdict(call, found[index + 1 :]))

    def _call(self, call: Call, is_verdict: bool) -> None:
        if (call, is_verdict) in self._followed:
            return
        self._followed.add((call, is_verdict))
        self._reach.folders.add(call.folder)
        self._reach.programs.update(_tool_names(call))

        if call.program in scripts.SHELLS and (inline := call.values("-c", "-ec", "-lc", "-euc")):
            self.command(inline[0], call.folder, is_verdict)
        elif call.program in ("make", "gmake", "just"):
            self._make(call, is_verdict)
        elif call.program in _PACKAGE_MANAGERS + _RUN_SEVERAL:
            self._npm(call, is_verdict)
        elif call.program == "tox":
            self._reach.settings.update(tox.named_settings(call))
            self._each(tox.commands(self._tree, call), call.folder, is_verdict)
        elif call.program == "nox":
            self._reach.settings.add(nox.noxfile(call))
            self._each(nox.commands(self._tree, call), call.folder, is_verdict)
        elif module := scripts.module_call(call):
            self._module(module, is_verdict)
        elif call.program in TEST_RUNNERS or (call.program in ("node", "tsx") and "--test" in call.words):
            self._test_runner(call)
        elif script := scripts.script_of(call):
            self._script(call, call.path(script), is_verdict)

    def _each(self, commands: Iterable[str], folder: str, is_verdict: bool) -> None:
        """Commands that run in turn until one fails."""
        self.command("\n".join(dict.fromkeys(commands)), folder, is_verdict)

    def _module(self, call: Call, is_verdict: bool) -> None:
        self._call(call, is_verdict)
        if is_verdict and scripts.is_named_as_check(call.program):
            self._reach.scripts.add(_module_path(call, call.program))

    def _test_runner(self, call: Call) -> None:
        for operand in call.operands:
            self._reach.given_to_runners.add(call.path(operand.partition("::")[0]))
            if call.program == "unittest":
                self._reach.given_to_runners.add(_module_path(call, operand))
        self._reach.settings.update(map(call.path, call.values(*_CONFIG_OPTIONS)))
        preloaded = call.values(*scripts.PRELOAD_OPTIONS)
        if call.program in npm.CONFIGURED_RUNNERS:
            preloaded += npm.setup_files(self._tree, call.folder)
        for name in preloaded:
            self._reach.settings.update(call.path(name + suffix) for suffix in ("", ".js", ".ts"))

    def _script(self, call: Call, path: str, is_verdict: bool) -> None:
        is_library = call.program in (".", "source")
        looks_like_check = scripts.is_named_as_check(path) and not call.redirected
        if not (looks_like_check or (is_verdict and not is_library)):
            return
        self._reach.scripts.add(path)
        source = scripts.shell_source(call, path, self._tree.text(path))
        self.command(source, call.folder, is_verdict=False)  # a test script calls the product too
        inner = calls(source, call.folder)
        if inner and scripts.hands_over(inner[-1]):
            self._call(inner[-1], is_verdict)

    def _make(self, call: Call, is_verdict: bool) -> None:
        folders = call.values("-C", "--directory", "--working-directory")
        files = call.values("-f", "--file", "--makefile", "--justfile")
        folder = call.path(posixpath.join("", *folders))
        usual = recipes.JUSTFILES if call.program == "just" else recipes.MAKEFILES
        present = [name for name in usual if name in self._tree.names(folder)]
        book = recipes.Book.read(self._tree, folder, files or present[:1])

        operands = [word for word in call.operands if word not in folders + files]
        goals = [word for word in operands if not re.search(r"=|^\d+$|^\$", word)] or book.default_goal()
        names = book.needed_by(goals)
        for path in book.paths:
            self._reach.parts[path].update(names)
        self._reach.make_targets.update(resolve(folder, name) for name in names if book.is_action(name))
        for target, recipe in book.recipes(names):
            is_step = target not in goals and scripts.is_named_as_build(target)
            self.command(recipe, folder, is_verdict and not is_step)

    def _npm(self, call: Call, is_verdict: bool) -> None:
        folders = call.values("--prefix", "-C", "--dir", "--cwd", "-w", "--workspace")
        skipped = {"run", "run-script", "workspaces", *folders, *call.values("--filter")}
        names = ["test" if word == "t" else word for word in call.operands if word not in skipped]
        if call.program in _PACKAGE_MANAGERS:
            names = names[:1]
        if names and names[0] in TEST_RUNNERS:  # `yarn jest`
            self._call(replace(call, words=call.words[call.words.index(names[0]) :]), is_verdict)

        manifests = [npm.nearest_manifest(self._tree, call.path(folders[0] if folders else ""))]
        if _IN_ALL_PACKAGES.intersection(call.words):
            manifests += self._tree.grep('"scripts"', ["*/package.json"])
        for manifest in manifests:
            defined = npm.scripts(self._tree, manifest)
            for name in [name for name in defined if any(fnmatchcase(name, glob) for glob in names)] or names:
                self._npm_script(manifest, name, is_verdict)

    def _npm_script(self, manifest: str, name: str, is_verdict: bool) -> None:
        if scripts.is_named_as_build(name) and not is_verdict:
            return
        defined = npm.scripts(self._tree, manifest)
        for step in (f"pre{name}", name, f"post{name}"):
            self._reach.parts[manifest].add(step)
            self.command(defined.get(step, ""), posixpath.dirname(manifest), is_verdict and step == name)


def _module_path(call: Call, module: str) -> str:
    return call.path(module.replace(".", "/") + ".py")


def _tool_names(call: Call) -> list[str]:
    if "--doctest-modules" in call.words:
        return [call.program, "doctest"]
    if call.program == "cargo":
        return call.operands[:1]
    if call.program == "tsc" and "--noEmit" in call.words:
        return ["tsc --noEmit"]
    return [call.program]
