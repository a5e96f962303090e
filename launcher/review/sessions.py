"""Run one part to its end, in as many new sessions as it takes. Each is told only what is left."""

from launcher.client.stream import Ending, Outcome
from launcher.review.context import Context
from launcher.review.engines import Assignment, Engine
from launcher.review.spans import length
from launcher.review.stages.stage import Stage
from launcher.rules import Rules
from launcher.session.budget import Budget

ROUNDS = 3
"""How often a part may end its turn with something still owed."""
_MOST_SESSIONS = 30


async def run_part(stage: Stage, engine: Engine, rules: Rules, budget: Budget) -> str | None:
    """Returns why it failed, if it did. What it merely left undone shows in the report."""
    rounds = 0
    for _ in range(_MOST_SESSIONS):
        if budget.halt:
            return budget.halt
        before = _advance(stage)
        ending, context = await _run_session(stage, engine, rules, budget)
        if stage.done or stage.handoff.stalled:
            return None
        # An error after some progress is most likely a context that the API found too long.
        if (context.full or ending.outcome is Outcome.ERROR) and _advance(stage) != before:
            continue
        if ending.outcome is not Outcome.FINISHED and not context.overflowing:
            return ending.text or ending.outcome
        rounds += 1
        if rounds == ROUNDS or not stage.owed():
            return None
    return f"one part took {_MOST_SESSIONS} sessions and did not end"


async def _run_session(stage: Stage, engine: Engine, rules: Rules, budget: Budget) -> tuple[Ending, Context]:
    def halt() -> str | None:
        if stage.handoff.stalled:
            return "nothing that it hands over passes"
        return "its context is full" if context.overflowing else budget.halt

    role, prompt = rules.role(stage.role), stage.brief()
    context = Context(rules.prompt(role), prompt)
    stage.part.sessions += 1
    tools = [context.counting(tool) for tool in stage.tools]
    return await engine(Assignment(role, prompt, tools, lambda: stage.done, halt)), context


def _advance(stage: Stage) -> tuple[int, int]:
    return stage.handoff.accepted, sum(map(length, stage.part.read.values()))
