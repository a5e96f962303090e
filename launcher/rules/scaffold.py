"""Give a repository editable copies of the packaged rules."""

import os
import posixpath

import tomli_w

from launcher.errors import LaunchError
from launcher.places import packaged
from launcher.repo.git import Repo
from launcher.repo.trees import WorkingTree
from launcher.rules.catalog import Folder
from launcher.rules.config import AGENTS, CONFIG, PROTOCOL, Config, is_inner_path
from launcher.rules.loading import agent_files, read_config, working_tree
from launcher.rules.protocol import REVIEW
from launcher.rules.role_files import parse_role


def scaffold(repo: Repo, folder: str | None) -> dict[str, bool]:
    """Write each file that is missing, under `folder`. Says of every path whether it was written."""
    tree = working_tree(repo)
    config = _places(tree, folder)
    files = {config.protocol_path: (packaged() / PROTOCOL).read_bytes()}
    present = Folder(agent_files(tree, config.agents_path))
    for path, content in agent_files(WorkingTree(packaged(), None), AGENTS).items():
        role = parse_role(path, content)
        if role.protocol != REVIEW:
            # A role that the user keeps under another file name must not gain a twin.
            theirs = next((each for each in present.files if present.name(each) == role.name), None)
            files[theirs or f"{config.agents_path}/{role.name}.md"] = content
    files[CONFIG] = tomli_w.dumps({"protocol": config.protocol_path, "agents": config.agents_path}).encode()

    missing = [path for path in files if not os.path.lexists(repo.root / path)]
    for path in missing:
        is_under_a_file = any(os.path.lexists(up) and not up.is_dir() for up in (repo.root / path).parents)
        if is_under_a_file or not tree.contains(path):
            raise LaunchError(
                f"{path} cannot be written: a file or link is in the way. Choose a folder with --dir."
            )
    for path in missing:
        (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
        (repo.root / path).write_bytes(files[path])
    return {path: path in missing for path in files}


def _places(tree: WorkingTree, folder: str | None) -> Config:
    current = read_config(tree)
    if folder is None:
        return current
    inner = os.path.relpath(tree.root / folder, tree.root)
    wanted = Config(protocol=posixpath.join(inner, PROTOCOL), agents=posixpath.join(inner, AGENTS))
    if not is_inner_path(wanted.agents):
        raise LaunchError(f"--dir {folder} is not a folder of this repository. Give a path from its root.")
    moved = (wanted.protocol_path, wanted.agents_path) != (current.protocol_path, current.agents_path)
    if moved and (tree.root / CONFIG).exists():
        raise LaunchError(
            f'{CONFIG} exists, and init overwrites nothing. Set `protocol = "{wanted.protocol_path}"` and '
            f'`agents = "{wanted.agents_path}"` in it, then run `launch init`.'
        )
    return wanted
