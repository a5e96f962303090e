"""The hooks through which launch helps a worker, and keeps its WebFetch to the open hosts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from launcher.client import hooks
from launcher.client.command import no_proxy
from launcher.client.instructions import Instructions
from launcher.client.options import Json, Options

_EDITING = "Edit|Write|NotebookEdit"
_MATCHERS = {
    "PreToolUse": "WebFetch",
    "PermissionRequest": _EDITING,
    "PostToolUse": f"Read|Bash|{_EDITING}",
    "PostToolUseFailure": "Bash",
    "PreCompact": "",
}


@dataclass(frozen=True)
class WorkerHooks:
    instructions: Instructions
    explain: Callable[[str], list[str]]
    """Says what the sandbox has to do with a command's output."""
    may_fetch: Callable[[str], bool]
    open_hosts: Sequence[str]

    def options(self, url: str, env: Mapping[str, str]) -> Options:
        settings = {}
        for event, matcher in _MATCHERS.items():
            hook = {"type": "http", "url": url}
            if event == "PreToolUse":
                hook["onFailure"] = "block"
            settings[event] = [{"matcher": matcher, "hooks": [hook]}]
        return Options(settings={"hooks": settings}) + no_proxy(env)

    def answer(self, call: Json) -> Json:
        event, arguments = call["hook_event_name"], call.get("tool_input", {})
        if event == "PreCompact":
            self.instructions.forget()
            return {}
        if event == "PreToolUse":
            return self._judge_fetch(arguments["url"])
        path = arguments.get("file_path") or arguments.get("notebook_path")
        if event == "PermissionRequest":
            return self._judge_edit(path)
        if path:
            return _add_context(event, self.instructions.on_touching(path))
        printed = call.get("tool_response", {})
        output = call.get("error") or f"{printed.get('stdout', '')}\n{printed.get('stderr', '')}"
        return _add_context(event, "\n".join(self.explain(output)))

    def _judge_fetch(self, url: str) -> Json:
        """Permission rules cannot do this: the client lets WebFetch reach a list of its own unasked."""
        if self.may_fetch(url):
            return hooks.allow()
        allowed = ", ".join(self.open_hosts) or "none"
        return hooks.deny(f"WebFetch reaches only the hosts that the user has allowed: {allowed}")

    def _judge_edit(self, path: str) -> Json:
        """The client asks before it edits `.vscode/` and the like. Here a unit's `paths` decide that."""
        if self.instructions.in_the_worktree(path) is None:
            return {}
        return {
            "hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
        }


def _add_context(event: str, text: str) -> Json:
    return {"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}} if text else {}
