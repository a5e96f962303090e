"""Follow the checks' commands through scripts, make and npm, to the files that decide them."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import PurePosixPath

from launcher.batch.split import recipes
from launcher.batch.split.shell import Call, calls, resolve
from launcher.batch.split.tools import TEST_RUNNERS
from launcher.repo.blobs import Tree

_SHELLS = {"sh", "bash", "dash", "zsh", "ksh"}
_INTERPRETER = re.compile(r"python[\d.]*|pypy3?|node|tsx|ts-node|ruby|perl|php|lua|bats|coverage")
_PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun", "npm-run-all", "run-s", "run-p"}
_JS_RUNNERS = {"jest", "vitest", "mocha"}
_SAYS_NOTHING = {"echo", "printf", "exit", "true", "rm", ":"}

_CHECK_NAME = re.compile(r"(^|[\W_])(run)?(tests?|check\w*|verify|validate|lint|ci|smoke|assert\w*)([\W_]|$)")
_BUILD_NAME = re.compile(r"build|gen|compile|bundle|setup|install|migrate|configure", re.IGNORECASE)
_OWN_FOLDER = re.compile(r'\$\(dirname (-- )?"?\$\{?(0|BASH_SOURCE(\[0\])?)\}?"?\)|\$\{0%/\*\}')

_PRELOAD_OPTIONS = ("-r", "--require", "--import", "--loader", "--file", "--test-reporter")
_CONFIG_OPTIONS = ("-c", "--config", "--config-file", "--rcfile")
_JS_CONFIG = re.compile(r"(jest|vitest|vite)\.config\.\w+|\.mocharc.*|package\.json")
_SETUP_KEY = re.compile(r"\b(setupFiles\w*|globalSetup|testRunner|require|file)[\"']?\s*:\s*(\[[^]]*|.*)")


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
    def __init__(self, tree: Tree, reach: Reach) -> None:
        self._tree = tree
        self._reach = reach
        self._followed: set[tuple[str, str]] = set()

    def command(self, command: str, folder: str, *, gives_verdict: bool = True) -> None:
        """Without `gives_verdict`, only the scripts that are named like checks count."""
        if (command, folder) in self._followed:
            return
        self._followed.add((command, folder))
        found = [call for call in calls(command, folder) if call.program not in _SAYS_NOTHING]
        for index, call in enumerate(found):
            self._call(call, gives_verdict and _gives_verdict(call, found[index + 1 :]))

    def _call(self, call: Call, gives_verdict: bool) -> None:
        self._reach.folders.add(call.folder)
        self._reach.programs.update(_tool_names(call))
        if call.program in _SHELLS and (inline := call.values("-c", "-ec", "-lc", "-euc")):
            self.command(inline[0], call.folder, gives_verdict=gives_verdict)
        elif call.program in ("make", "gmake", "just"):
            self._make(call, gives_verdict)
        elif call.program in _PACKAGE_MANAGERS:
            self._package_scripts(call, gives_verdict)
        elif _INTERPRETER.fullmatch(call.program) and "-m" in call.words[:-1]:
            self._module(replace(call, words=call.words[call.words.index("-m") + 1 :]), gives_verdict)
        elif call.program in TEST_RUNNERS or "--test" in call.words:
            self._test_runner(call)
        elif script := _script_of(call):
            self._script(call, script, gives_verdict)

    def _module(self, call: Call, gives_verdict: bool) -> None:
        self._call(call, gives_verdict)
        path = call.path(call.program.replace(".", "/") + ".py")
        if gives_verdict and _CHECK_NAME.search(call.program):
            self._reach.scripts.add(path)

    def _test_runner(self, call: Call) -> None:
        for operand in call.operands:
            self._reach.given_to_runners.add(call.path(operand.partition("::")[0]))
            if call.program == "unittest":
                self._reach.given_to_runners.add(call.path(operand.replace(".", "/") + ".py"))
        self._reach.settings.update(map(call.path, call.values(*_CONFIG_OPTIONS)))
        preloaded = call.values(*_PRELOAD_OPTIONS)
        if call.program in _JS_RUNNERS:
            preloaded += self._setup_files(call.folder)
        for name in preloaded:
            self._reach.settings.update(call.path(name + suffix) for suffix in ("", ".js", ".ts"))

    def _setup_files(self, folder: str) -> list[str]:
        """The files that a JavaScript runner's configuration has it load first."""
        found = []
        for name in filter(_JS_CONFIG.fullmatch, self._tree.names(folder)):
            config = self._tree.text(resolve(folder, name))
            if name == "package.json":  # `require` also names the product, under `exports`
                config = json.dumps([_json_object(config).get(runner) for runner in _JS_RUNNERS], indent=1)
            for _, value in _SETUP_KEY.findall(config):
                found += re.findall(r"[\w.][\w./-]*", value.replace("<rootDir>", "."))
        return found

    def _script(self, call: Call, script: str, gives_verdict: bool) -> None:
        path = call.path(script)
        is_sourced = call.program in (".", "source")
        if not (_CHECK_NAME.search(posixpath.basename(path)) or (gives_verdict and not is_sourced)):
            return
        self._reach.scripts.add(path)
        if _INTERPRETER.fullmatch(call.program):
            return
        content = self._tree.text(path)
        if content.startswith("#!") and not re.match(r".*sh\b", content):
            return
        content = _OWN_FOLDER.sub(lambda _: posixpath.join("/", posixpath.dirname(path), "."), content)
        # A test script calls the product too. It only hands the verdict on by ending in another script.
        self.command(content, call.folder, gives_verdict=False)
        for last in calls(content, call.folder)[-1:]:
            script_of_last = _script_of(last)
            hands_on = script_of_last and set(last.operands) <= {script_of_last, "$@"}
            if hands_on and last.path(script_of_last or "") not in self._reach.scripts:
                self._call(last, gives_verdict)

    def _make(self, call: Call, gives_verdict: bool) -> None:
        folders = call.values("-C", "--directory", "--working-directory")
        files = call.values("-f", "--file", "--makefile", "--justfile")
        folder = call.path(posixpath.join("", *folders))
        usual = recipes.JUSTFILES if call.program == "just" else recipes.MAKEFILES
        present = [name for name in usual if name in self._tree.names(folder)]
        book = recipes.Book.read(self._tree, folder, files or present[:1])

        goals = [
            word for word in call.operands if word not in folders + files and not re.search(r"=|^\d+$", word)
        ]
        goals = goals or book.default_goal()
        names = book.needed_by(goals)
        for path in book.paths:
            self._reach.parts[path].update(names)
        self._reach.make_targets.update(resolve(folder, name) for name in names if book.is_action(name))
        for target, recipe in book.recipes(names):
            is_verdict = target in goals or not _BUILD_NAME.search(target)
            self.command(recipe, folder, gives_verdict=gives_verdict and is_verdict)

    def _package_scripts(self, call: Call, gives_verdict: bool) -> None:
        folders = call.values("--prefix", "-C", "--dir", "--cwd", "-w", "--workspace")
        operands = [word for word in call.operands if word not in folders]
        manifest = self._nearest_manifest(call.path(posixpath.join("", *folders[:1])))
        scripts = _json_object(self._tree.text(manifest)).get("scripts")
        if not isinstance(scripts, dict):
            scripts = {}
        if call.program in ("npm-run-all", "run-s", "run-p"):
            wanted = [name for name in scripts if any(fnmatchcase(name, glob) for glob in operands)]
        else:
            wanted = [word for word in operands if word not in ("run", "run-script")][:1]

        for name in wanted:
            name = "test" if name in ("t", "tst") else name
            if name in TEST_RUNNERS and name not in scripts:  # `yarn jest`
                self._call(replace(call, words=call.words[call.words.index(name) :]), gives_verdict)
            if _BUILD_NAME.search(name) and not gives_verdict:
                continue
            for step in (f"pre{name}", name, f"post{name}"):
                self._reach.parts[manifest].add(step)
                command = str(scripts.get(step, ""))
                self.command(
                    command, posixpath.dirname(manifest), gives_verdict=gives_verdict and step == name
                )

    def _nearest_manifest(self, folder: str) -> str:
        nearest = PurePosixPath(folder, "package.json")
        candidates = [str(parent / "package.json") for parent in nearest.parents]
        return next(filter(self._tree.has, candidates), str(nearest))


def _gives_verdict(call: Call, later: Sequence[Call]) -> bool:
    """Whether a call is itself a check, rather than a step whose effect a later one judges."""
    if not later:
        return True
    if call.redirected or _BUILD_NAME.search(" ".join(call.words[:3])):
        return False
    return _script_of(call) is None or all(_script_of(each) for each in later)


def _script_of(call: Call) -> str | None:
    """The file of the repository that a call runs, if any."""
    if call.program in (*_SHELLS, ".", "source") or _INTERPRETER.fullmatch(call.program):
        if call.program not in _SHELLS and {"-c", "-e", "-p", "-m", "--eval"} & set(call.words[1:2]):
            return None
        skipped = {"run", *call.values("-o", "-eo", "-euo", "-W", "-X", *_PRELOAD_OPTIONS)}
        return next((word for word in call.operands if word not in skipped), None)
    return call.words[0] if "/" in call.words[0] else None


def _tool_names(call: Call) -> list[str]:
    if "--doctest-modules" in call.words:
        return [call.program, "doctest"]
    if call.program == "cargo":
        return call.operands[:1]
    if call.program == "tsc" and "--noEmit" in call.words:
        return ["tsc --noEmit"]
    return [call.program]


def _json_object(content: str) -> dict[str, object]:
    try:
        value = json.loads(content)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
