"""Read the settings files that `--restricted` makes the client ignore."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from launcher.client.options import Json
from launcher.errors import LaunchError


@dataclass(frozen=True)
class SettingsFile:
    path: Path
    values: Json
    anchor: Path
    """The folder that a rule such as `Read(/x)` starts from."""
    own: bool
    """The user wrote it. Any other file came with a clone, so it may forbid but never grant."""

    def get(self, key: str, kind: type) -> Any:
        """The value at a dotted key, or an empty one of its kind."""
        value: Any = self.values
        for part in key.split("."):
            value = value.get(part) if isinstance(value, dict) else value
        if value is not None and not isinstance(value, kind):
            raise LaunchError(f"{self.path}: `{key}` must be like {json.dumps(kind())}. Correct it.")
        return kind() if value is None else value

    def strings(self, key: str) -> list[str]:
        return [item.strip() for item in self.get(key, list) if isinstance(item, str)]


def config_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude").absolute()


def user_settings(project: Path | None) -> list[SettingsFile]:
    """The user's, the project's and the local settings. A later file wins a single value."""
    user = config_dir() / "settings.json"
    files = [SettingsFile(user, read_json(user), user.parent, own=True)]
    if project:
        shared, local = project / ".claude/settings.json", project / ".claude/settings.local.json"
        files.append(SettingsFile(shared, read_json(shared), project, own=False))
        if values := read_json(local):
            files.append(SettingsFile(local, values, project, own=not came_with_the_clone(local, project)))
    return files


def read_json(path: Path) -> Json:
    try:
        values = json.loads(path.read_text("utf-8-sig").strip() or "{}")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError, RecursionError) as error:
        raise LaunchError(f"{path}: {error}. Correct the file, or its deny rules would be lost.") from error
    if not isinstance(values, dict):
        raise LaunchError(f"{path}: settings must be a JSON object. Correct the file.")
    return values


def came_with_the_clone(path: Path, project: Path) -> bool:
    # `.claude` may be a link or a submodule, so ask from the folder where the file really is.
    real = path.resolve()
    if real.is_relative_to(project.resolve()):
        ask = ["git", "-c", "core.fsmonitor=false", "ls-files", "--", f":(icase,literal){real.name}"]
        return bool(subprocess.run(ask, cwd=real.parent, capture_output=True).stdout)
    return False
