"""The project's hooks, in the one form that the client runs through the sandbox: a shell command."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from launcher.client.options import Json, Options
from launcher.client.user_settings import SettingsFile
from launcher.client.worker import tools
from launcher.rules import Role

# Not PermissionRequest: a worker can edit a hook's script, and that hook can widen its permissions.
_EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "Stop")
_PROJECT_DIR = "${CLAUDE_PROJECT_DIR}"


@dataclass
class ProjectHooks:
    options: Options = field(default_factory=Options)
    left_out: list[str] = field(default_factory=list)


def project_hooks(settings: Sequence[SettingsFile], role: Role) -> ProjectHooks:
    found = ProjectHooks()
    if any(file.values.get("disableAllHooks") is True for file in settings):
        return found
    users, *projects = settings
    if any(_hooks_in(users)):
        found.left_out.append(f"your own hooks, in {users.path}")
    for file in projects:
        for event, matcher, hook in _hooks_in(file):
            # A PreToolUse hook could change the URL after launch has approved it.
            is_safe = event in _EVENTS and not (event == "PreToolUse" and "WebFetch" in tools(role))
            if is_safe and (in_shell_form := _shell_form(hook)):
                group = {"matcher": matcher, "hooks": [in_shell_form]}
                found.options += Options(settings={"hooks": {event: [group]}})
            else:
                found.left_out.append(f"the {event} hook of type {hook.get('type')} in {file.path}")
    return found


def _hooks_in(file: SettingsFile) -> Iterator[tuple[str, str, Json]]:
    for event, groups in file.get("hooks", dict).items():
        for group in _objects(groups):
            for hook in _objects(group.get("hooks")):
                yield event, str(group.get("matcher") or ""), hook


def _objects(value: Any) -> list[Json]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _shell_form(hook: Json) -> Json | None:
    command = hook.get("command")
    if hook.get("type") != "command" or not isinstance(command, str) or hook.get("shell", "bash") != "bash":
        return None
    if isinstance(hook.get("args"), list):  # in this form the client would run it unconfined
        command = " ".join(_quoted(str(word)) for word in (command, *hook["args"]))
    rewritten: Json = {"type": "command", "command": command}
    if isinstance(hook.get("if"), str):
        rewritten["if"] = hook["if"]
    if type(hook.get("timeout")) in (int, float) and hook["timeout"] > 0:
        rewritten["timeout"] = hook["timeout"]
    return rewritten


def _quoted(word: str) -> str:
    return f'"{_PROJECT_DIR}"'.join(map(shlex.quote, word.split(_PROJECT_DIR)))
