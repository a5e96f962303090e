"""Hold what arrived at the API against what the role's file and the protocol say."""

from collections.abc import Iterator, Sequence

from launcher.client.command import DELEGATING_TOOLS
from launcher.client.models import breaks_pin
from launcher.doctor.findings import Arrival, Finding, Status
from launcher.doctor.trials import Trial
from launcher.rehearsal.script import Request
from launcher.rules import Rules

_HOOK_SETTINGS = (
    "Remove disableAllHooks, allowManagedHooksOnly and CLAUDE_CODE_SIMPLE from your settings and shell. "
    "If you set none of these, launch's --settings were dropped: set LAUNCH_CLAUDE to a current client, "
    "with no wrapper script."
)
_ELSEWHERE = (
    "Mend what it names. A refused connection means that a wrapper script sent it to another API, "
    "which the doctor does not let it reach: set LAUNCH_CLAUDE to the client itself."
)


def judge(rules: Rules, trials: Sequence[Trial]) -> tuple[list[Arrival], list[Finding]]:
    """One bad setting usually hits many roles, so each fault is told once, with their names."""
    arrivals = []
    affected: dict[tuple[Status, str], list[str]] = {}
    for trial in trials:
        faults = list(_faults(rules, trial))
        for fault in faults:
            affected.setdefault(fault, []).append(f"{trial.probe.role.name} ({trial.probe.way})")
        has_failed = any(status is Status.FAILED for status, _ in faults)
        arrivals.append(_arrival(rules, trial, ok=not has_failed))
    findings = [
        Finding(status, "delivery", f"{', '.join(names)}: {text}")
        for (status, text), names in affected.items()
    ]
    if all(arrival.ok for arrival in arrivals):
        findings.insert(0, Finding(Status.OK, "delivery", "prompts, pins, hooks and tools all arrived"))
    return arrivals, findings


def _arrival(rules: Rules, trial: Trial, *, ok: bool) -> Arrival:
    probe, request = trial.probe, trial.request
    model = effort = version = None
    if request:
        model, effort = request.model, request.effort
        protocol = rules.protocol_of(probe.role)
        if protocol and _copies(protocol.text, request) == 1:
            version = protocol.version
    return Arrival(probe.role.name, probe.way, model, effort, version, ok, probe.stands_for)


def _faults(rules: Rules, trial: Trial) -> Iterator[tuple[Status, str]]:
    role, request = trial.probe.role, trial.request
    if request is None:
        said = " ".join(trial.complaint.split())[:240] or "nothing"
        advice = _ELSEWHERE if trial.hooks_arrived else f"Mend what it names. {_HOOK_SETTINGS}"
        yield Status.FAILED, f"no request arrived. The client said: {said}\n{advice}"
        return
    if not trial.hooks_arrived:
        yield Status.FAILED, f"none of launch's hooks arrived, so no call budget holds. {_HOOK_SETTINGS}"
    if breaks_pin(role.model, request.model):
        advice = (
            "Correct ANTHROPIC_DEFAULT_*_MODEL, modelOverrides, availableModels or CLAUDE_CODE_EXTRA_BODY"
        )
        yield Status.FAILED, f"the pin is {role.model}, but {request.model} arrived. {advice}, or the role."
    if request.effort is None:
        yield Status.NOTE, f"the client sends no effort to {request.model}, so that pin does nothing."
    elif request.effort != role.effort:
        advice = (
            "Remove maxEffortLevel, CLAUDE_CODE_EFFORT_LEVEL or CLAUDE_CODE_EXTRA_BODY, or pin that effort."
        )
        yield Status.FAILED, f"the pin is {role.effort} effort, but {request.effort} arrived. {advice}"
    for text in (*_text_faults(rules, trial, request), *_tool_faults(trial, request)):
        yield Status.FAILED, text


def _text_faults(rules: Rules, trial: Trial, request: Request) -> Iterator[str]:
    protocol = rules.protocol_of(trial.probe.role)
    if rules.prompt(trial.probe.role).strip() not in request.system:
        yield (
            "the role's prompt did not arrive. Remove any `system` from CLAUDE_CODE_EXTRA_BODY, "
            "and set LAUNCH_CLAUDE to the client itself if a wrapper script gives it a prompt."
        )
    elif protocol and (copies := _copies(protocol.text, request)) > 1:
        yield (
            f"the {protocol.name} protocol arrived {copies} times. "
            "Delete its copy from your CLAUDE.md, rules or output style."
        )


def _tool_faults(trial: Trial, request: Request) -> Iterator[str]:
    if lost := [name for name in trial.tools_served if name not in request.tools]:
        yield (
            f"the model was not offered {' or '.join(lost)}. Take `launch` out of permissions.deny, "
            "deniedMcpServers and the role's disallowedTools, and add it to any allowedMcpServers."
        )
    if offered := sorted(set(DELEGATING_TOOLS) & set(request.tools)):
        yield (
            f"the model was offered {' and '.join(offered)}, with which it can sidestep every pin. "
            "Set LAUNCH_CLAUDE to the client itself, if a wrapper script drops its flags."
        )


def _copies(text: str, request: Request) -> int:
    """CLAUDE.md arrives among the messages, so they count too."""
    parts = [request.system]
    for message in request.body["messages"]:
        content = message["content"]
        if isinstance(content, str):
            parts.append(content)
        else:
            parts += [block.get("text", "") for block in content]
    return sum(part.count(text) for part in parts)
