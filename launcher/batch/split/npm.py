"""Read what a JavaScript package says about its scripts and its test runner."""

import json
import re
from pathlib import PurePosixPath

from launcher.batch.split.shell import resolve
from launcher.repo.blobs import Tree

CONFIGURED_RUNNERS = ("jest", "vitest", "mocha")

_CONFIG = re.compile(r"(jest|vitest|vite)\.config\.\w+|\.mocharc.*|package\.json")
_SETUP_KEY = re.compile(r"\b(?:setupFiles\w*|globalSetup|testRunner|require|file)[\"']?\s*:\s*(\[[^]]*|.*)")


def nearest_manifest(tree: Tree, folder: str) -> str:
    own = PurePosixPath(folder, "package.json")
    candidates = [str(parent / "package.json") for parent in own.parents]
    return next(filter(tree.has, candidates), str(own))


def scripts(tree: Tree, manifest: str) -> dict[str, str]:
    found = _json_object(tree.text(manifest)).get("scripts")
    return {name: str(command) for name, command in found.items()} if isinstance(found, dict) else {}


def setup_files(tree: Tree, folder: str) -> list[str]:
    """The files that a runner's configuration has it load before the tests."""
    found = []
    for name in filter(_CONFIG.fullmatch, tree.names(folder)):
        config = tree.text(resolve(folder, name))
        if name == "package.json":  # `require` also names the product, under `exports`
            config = json.dumps([_json_object(config).get(runner) for runner in CONFIGURED_RUNNERS], indent=1)
        for value in _SETUP_KEY.findall(config):
            found += re.findall(r"[\w.][\w./-]*", value.replace("<rootDir>", "."))
    return found


def _json_object(content: str) -> dict[str, object]:
    try:
        value = json.loads(content)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}
