"""A person at a real terminal."""

import json
import threading

from launcher.rehearsal.script import bash, call, steps
from tests.batch.scenario import diligent, dispatch, unit
from tests.ledger.support import TOTALS, seen_by
from tests.session.terminal import terminal
from tests.support import LAUNCH, wait_for

MANUAL = ["--", "--permission-mode", "manual"]


def test_a_coordinator_can_be_talked_to_during_a_batch_and_is_woken_once(scene, home):
    release = threading.Event()

    def script(request):
        if request.unit:
            release.wait(60)
            return diligent(request)
        if not request.tools:  # the client asks for a title
            return "{}"
        if "<task-notification>" in request.prompts[-1]:
            return "The table is here."
        if request.prompts[-1] == "Still there?":
            return "Yes, I am."
        return steps(dispatch(unit("a"), unit("b"), unit("c")), "Dispatched.")(request)

    scene.api.script = script
    with terminal([*LAUNCH, "coordinator", "Make three files.", *MANUAL], scene.repo.path, home) as session:
        session.expect("Dispatched.")
        session.type("Still there?")
        session.expect("Yes, I am.")
        release.set()
        session.expect("The table is here.")
        session.type("/exit")
        session.expect("exit code 0")

    lead = [request for request in scene.requests(None) if request.tools]
    assert len(lead) == 4
    assert lead[-1].prompts[-1].count("DONE") == 4
    assert all(
        "fable" in request.model and request.system.count("# Dispatch protocol") == 1 for request in lead
    )
    assert '"ttl": "1h"' in json.dumps(lead[0].body)
    assert scene.sql("SELECT wakeups, interactive FROM sessions WHERE role = 'coordinator'") == [
        {"wakeups": 1, "interactive": 1}
    ]


def test_an_interactive_manager_has_its_budget_for_each_typed_prompt(scene, home):
    scene.limits(manager_calls=1)

    def script(request):
        if request.step < 2 and request.tools:
            return bash("echo allowed")
        return f"{request.prompts[-1]} ended."

    scene.api.script = script
    with terminal([*LAUNCH, "manager", "One", *MANUAL], scene.repo.path, home) as session:
        session.expect("One ended.")
        session.type("Two")
        session.expect("Two ended.")

    results = [request.results[0] for request in scene.api.requests if request.results]
    assert ["budget of 1" in result for result in results] == [False, True, False, True]


def test_the_protocol_and_the_ledger_outlast_compact_and_clear(scene, home):
    scene.api.script = lambda request: f"Heard {request.prompts[-1][-20:]}"
    with terminal([*LAUNCH, "coordinator", "One", *MANUAL], scene.repo.path, home) as session:
        session.expect("Heard One")
        session.type("/compact")
        session.expect("Compacted")
        session.type("Two")
        session.expect("Heard Two")
        session.type("/clear")
        wait_for(lambda: "Heard Two" not in session.screen())
        session.type("Three")
        session.expect("Heard Three")
        session.type("/exit")
        session.expect("exit code 0")

    asked = [request for request in scene.api.requests if request.tools]
    assert {(request.effort, request.system.count("# Dispatch protocol")) for request in asked} == {
        ("high", 1)
    }
    assert scene.sql(TOTALS) == seen_by(scene.api.requests)


def test_the_warning_that_hooks_are_off_is_on_the_clients_own_screen(repo, api, home):
    repo.write({".claude/settings.json": '{"disableAllHooks": true}'})
    with terminal([*LAUNCH, "manager", "Hi.", *MANUAL], repo.path, home) as session:
        session.expect("Hello.")
        assert "launch: disableAllHooks" in session.screen()
        assert "for agents" not in session.screen()  # the key that would detach it from the launcher


def test_a_batch_on_a_terminal_shows_a_live_table_and_so_does_status(scene, home):
    release = threading.Event()
    scene.api.script = lambda request: release.wait(60) and diligent(request)
    plan = scene.plan([unit("first"), unit("second", after=["first"])])

    with terminal([*LAUNCH, "manager", "--batch", "--plan", plan], scene.repo.path, home) as batch:
        wait_for(lambda: scene.api.requests)
        with terminal([*LAUNCH, "status", "--watch"], scene.repo.path, home) as status:
            for each in (batch, status):
                each.expect("first   sonnet-worker  RUNNING")
                each.expect("second  sonnet-worker  WAITING")
            release.set()
            for each in (batch, status):
                each.expect("exit code 0")
                each.expect("second  sonnet-worker  DONE")


def test_a_lead_learns_its_batchs_id_at_once_steers_it_and_asks_to_land_with_the_facts(scene, home):
    release = threading.Event()
    calls = [
        dispatch(unit("a"), unit("b")),
        dispatch(unit("c"), batch="latest"),
        call("mcp__launch__tell", unit="a", text="Be brief."),
        call("mcp__launch__stop", unit="b"),
    ]

    def script(request):
        if request.unit:
            release.wait(120)
            return diligent(request)
        if not request.tools:
            return "{}"
        if "<task-notification>" in request.prompts[-1]:
            return call("mcp__launch__land")
        return steps(*calls, "Steered.")(request)

    scene.api.script = script
    with terminal([*LAUNCH, "coordinator", "Go.", *MANUAL], scene.repo.path, home) as session:
        session.expect("Steered.")
        release.set()
        session.expect("is PARTIAL (b is CANCELLED). It changes 2 files: a.txt, c.txt")

    lead = [request for request in scene.requests(None) if request.tools]
    assert f"Batch {scene.json('status')['batch']} is running" in str(lead[1].body)
    assert "Be brief." in str(scene.requests("a")[-1].body)
