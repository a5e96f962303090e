"""What the client's hooks tell us, and the answers that it understands."""

from dataclasses import dataclass
from pathlib import Path

from launcher.client.options import Json

EVENTS = ("UserPromptSubmit", "PreToolUse", "PostToolBatch", "Stop", "SessionEnd")


@dataclass(frozen=True)
class Hook:
    event: str
    transcript: Path
    permission_mode: str | None
    model: str | None
    effort: str | None
    tool: str
    arguments: Json
    call_ids: tuple[str, ...]
    wakeup: bool
    """The prompt is a finished task's notice, which nobody typed."""

    @classmethod
    def of(cls, body: Json) -> "Hook":
        return cls(
            event=body["hook_event_name"],
            transcript=Path(body["transcript_path"]),
            permission_mode=body.get("permission_mode"),
            model=body.get("model"),
            effort=(body.get("effort") or {}).get("level"),
            tool=body.get("tool_name", ""),
            arguments=body.get("tool_input") or {},
            call_ids=tuple(
                call["tool_use_id"] for call in body.get("tool_calls", [body]) if "tool_use_id" in call
            ),
            wakeup=body.get("prompt", "").startswith("<task-notification>"),
        )


def allow() -> Json:
    return _decision("allow", "")


def deny(reason: str) -> Json:
    return _decision("deny", reason)


def with_arguments(arguments: Json) -> Json:
    """Change a call, and leave it to the user's rules whether it is allowed."""
    return {"hookSpecificOutput": {"hookEventName": "PreToolUse", "updatedInput": arguments}}


def pass_on(hook: Hook, text: str) -> Json:
    """Put text into the next request. A session that was about to end makes one more."""
    if hook.event == "Stop":
        return {"decision": "block", "reason": text}
    return {"hookSpecificOutput": {"hookEventName": hook.event, "additionalContext": text}}


def end_turn(reason: str) -> Json:
    return {"continue": False, "stopReason": reason}


def _decision(decision: str, reason: str) -> Json:
    answer = {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision,
        "permissionDecisionReason": reason,
    }
    return {"hookSpecificOutput": answer}
