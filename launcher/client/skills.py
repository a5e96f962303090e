"""Give a restricted client the user's and the project's skills, as a plugin that holds nothing else."""

import json
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from launcher.client.options import Json, Options
from launcher.client.user_settings import config_dir
from launcher.rules import frontmatter
from launcher.rules.files import Problem, loose_file

_PLUGIN = "skills"
# The other keys would start hooks outside the sandbox, grant tools, or change the model.
_KEPT_KEYS = ("description", "when_to_use", "argument-hint", "arguments", "disable-model-invocation")
_NOT_COPIED = shutil.ignore_patterns(".git", ".env*", "node_modules", ".venv", "SKILL.md")


@dataclass(frozen=True)
class Skill:
    name: str
    folder: Path
    header: Json
    body: str


def find_skills(checkout: Path) -> list[Skill]:
    """As in the client, the user's skill wins a name."""
    projects = [
        file for file in checkout.glob(".claude/skills/*/SKILL.md") if checkout in file.resolve().parents
    ]
    skills = {}
    for file in (*sorted(projects), *sorted(config_dir().glob("skills/*/SKILL.md"))):
        document = frontmatter.split(loose_file(file))
        with suppress(Problem):
            header = frontmatter.fields(str(file), document.header or "")
            skills[file.parent.name] = Skill(file.parent.name, file.parent, header, document.body)
    return list(skills.values())


def skills_plugin(skills: Sequence[Skill], parent: Path) -> Options:
    if not skills:
        return Options()
    for skill in skills:
        copy = parent / _PLUGIN / "skills" / skill.name
        shutil.copytree(skill.folder, copy, symlinks=True, ignore=_NOT_COPIED, dirs_exist_ok=True)
        kept = {key: skill.header[key] for key in _KEPT_KEYS if key in skill.header}
        kept["name"] = skill.name  # so that it also answers without the plugin's name
        # JSON is YAML. The client ends the frontmatter at the first three dashes, wherever they are.
        header = "".join(f"{key}: {json.dumps(value, default=str)}\n" for key, value in kept.items())
        (copy / "SKILL.md").write_text(
            f"---\n{header.replace('---', '--')}---\n{skill.body}", encoding="utf-8"
        )
    # The client's own skill for writing plugins, whose code would run unconfined.
    settings = {"enabledPlugins": {"cc-plugin-plugin-authoring@builtin": False}}
    return Options(("--plugin-dir", str(parent / _PLUGIN)), settings)
