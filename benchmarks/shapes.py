"""The ways in which a lead can hand out units, with launch and with the stock client."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from benchmarks.stage import CLIENT, LAUNCH, Stage
from benchmarks.units import Unit, assert_merged, is_worker, workers
from launcher.rehearsal.script import Call, Reply, Request, call

Batch = Sequence[Unit]
Dispatch = Callable[[Batch], Reply]

_FINISHED = "All finished."


def dispatch(units: Batch) -> Reply:
    return call("mcp__launch__dispatch", units=[unit.order for unit in units])


def subagents(**options: object) -> Dispatch:
    def start(unit: Unit) -> Call:
        return Call("Agent", {"description": unit.id, "prompt": unit.task, "model": "sonnet", **options})

    return lambda units: Reply(calls=tuple(map(start, units)))


def manager(units: Batch) -> Reply:
    prompt = "\n".join(unit.task for unit in units)
    return call("Agent", description="manager", prompt=prompt, model="opus")


def workflow(units: Batch) -> Reply:
    script = f"""export const meta = {{name: 'units', description: 'Run the units'}}
        const prompts = {json.dumps([unit.task for unit in units])}
        return await parallel(prompts.map(prompt => () => agent(prompt, {{model: 'sonnet'}})))"""
    return call("Workflow", script=script)


@dataclass(frozen=True)
class Shape:
    name: str
    dispatch: Dispatch
    interactive: bool

    def __str__(self) -> str:
        return f"{self.name}, {'interactive' if self.interactive else 'headless'}"


INTERACTIVE, HEADLESS = (Shape("launch", dispatch, interactive) for interactive in (True, False))
FOREGROUND = Shape("foreground subagents", subagents(run_in_background=False), False)
WORKFLOW = Shape("a workflow", workflow, True)
STOCK = (
    *(Shape("background subagents", subagents(), interactive) for interactive in (True, False)),
    *(Shape("a manager subagent", manager, interactive) for interactive in (True, False)),
    WORKFLOW,
    FOREGROUND,
)


@dataclass(frozen=True)
class Recording:
    lead: list[Request]
    managers: list[Request]
    seconds: float | None
    """Only a headless session ends by itself."""


def record(stage: Stage, shape: Shape, batches: Sequence[Batch], *client_args: str) -> Recording:
    """Have one lead run the batches, one after another."""
    units = [unit for batch in batches for unit in batch]
    work = workers(units)
    lead: list[Request] = []
    managers: list[Request] = []

    def script(request: Request) -> Reply | str:
        if not request.tools:  # the client asks a small model for a title
            return "{}"
        if is_worker(request):
            return work(request)
        if "opus" in request.model:
            managers.append(request)
            if request.unit:  # launch gives it a unit that failed twice
                return work(request)
            given = [unit for unit in units if unit.task in request.prompts[0]]
            if len(request.prompts) == 1 and not request.step:
                return subagents()(given)
            return " ".join(unit.report for unit in given) if has_reports(request, given) else "Waiting."
        lead.append(request)
        for batch in batches:
            if batch[0].task not in _conversation(request):
                return shape.dispatch(batch)
            if not has_reports(request, batch):
                return "Waiting."
        return _FINISHED

    stage.api.script = script
    ours = shape.dispatch is dispatch
    stock = [CLIENT, "Go.", "--model", "fable", "--allowedTools", "Bash,Workflow"]
    command = [*([LAUNCH, "coordinator", "Go.", "--"] if ours else stock), *client_args]
    command += ["--permission-mode", "manual"]
    seconds = None
    if shape.interactive:
        stage.converse(command, until=lambda: bool(lead) and has_reports(lead[-1], units))
    else:
        seconds = stage.run(*command, "-p", says=_FINISHED).seconds
    if ours:
        assert_merged(stage, batches[-1], stage.run(LAUNCH, "status", "--json").stdout)
        assert _conversation(lead[-1]).count(" DONE") >= len(units)
    else:
        places = [stage.repo, *stage.repo.glob(".claude/worktrees/*")]
        assert all(any((place / unit.file).exists() for place in places) for unit in units), f"{shape} failed"
    return Recording(lead, managers, seconds)


def has_reports(request: Request, units: Batch) -> bool:
    conversation = _conversation(request)
    return all(unit.report in conversation for unit in units)


def _conversation(request: Request) -> str:
    return json.dumps(request.body["messages"])
