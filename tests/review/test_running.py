import json
import re
import signal
import subprocess
from itertools import count
from pathlib import Path

import pytest

from launcher.errors import LaunchError
from launcher.rehearsal.script import Reply, steps
from tests.batch.scenario import cast as workers
from tests.batch.scenario import does, unit
from tests.review.support import (
    ANSWERS,
    CLAIMS,
    FILES,
    NOTE,
    READ,
    RENT,
    TERM,
    asked,
    cast,
    claim,
    hand_over,
    rating,
    review,
    role_of,
    sessions,
    use,
    write,
)
from tests.support import LAUNCH, launch, wait_for

both_engines = pytest.mark.parametrize("engine", ["client", "api"])


@pytest.fixture
def case(api):
    write(FILES)
    api.script = cast()


@both_engines
def test_a_sound_work_passes_and_in_a_repository_its_sessions_enter_the_ledger(
    api, repo, monkeypatch, engine
):
    monkeypatch.chdir(repo.path)
    write(FILES)
    api.script = cast(
        checker=sessions(
            steps(hand_over(claims=CLAIMS[:1]), "Done."), steps(hand_over(claims=CLAIMS[1:]), "Done.")
        )
    )
    report = review(engine=engine)
    assert [each["verdict"] for each in report["claims"]] == ["supported", "supported"]
    [brief] = asked(api, "checker")[-1].prompts
    assert (RENT in brief, TERM in brief) == (False, True)
    assert {(role_of(each), each.model.split("-")[1], each.effort) for each in api.requests} == {
        ("baseline", "sonnet", "high"),
        *((role, "opus", "high") for role in ("checker", "adversary", "signer")),
    }
    assert all(
        "# Review protocol" in each.system and "cache_control" in str(each.body) for each in api.requests
    )
    sql = "SELECT role, calls, known_usd FROM sessions WHERE tier = 'reviewer' ORDER BY started"
    rows = json.loads(launch("audit", "--sql", sql, "--json").stdout)
    assert [(row["role"], row["calls"]) for row in rows] == [
        ("baseline", 2),
        ("checker", 1),
        ("checker", 1),
        ("adversary", 2),
        ("signer", 1),
    ]
    assert sum(row["known_usd"] for row in rows) == pytest.approx(report["cost_usd"])
    assert report["cost_usd"] > 0


def test_uncovered_passages_and_faults_go_back_for_three_rounds(api, case):
    api.script = cast(
        checker=sessions(
            steps(hand_over(claims=[CLAIMS[0], claim("x", "Never written.")]), "Done."), steps("No.")
        ),
        adversary=steps(READ, hand_over(answers=ANSWERS[:1]), "Done."),
    )
    report = review(code=3)
    briefs = [each.prompts[0] for each in asked(api, "checker") if each.step == 0]
    assert [("No claim covers" in each, "claim `x`" in each) for each in briefs] == [
        (False, False),
        (True, True),
        (True, True),
    ]
    assert [each["text"] for each in report["unchecked"]] == [TERM]
    assert [gap["kind"] for gap in report["gaps"]] == ["blank", "unchecked"]


@both_engines
def test_a_role_that_forges_without_end_is_stopped_and_gives_no_verdict(api, case, engine):
    ids, forged = count(), [{"source": "lease.txt", "quote": "The rent is whatever you like."}]
    api.script = cast(checker=lambda request: hand_over(claims=[claim(f"c{next(ids)}", evidence=forged)]))
    report = review(engine=engine, code=3)
    assert len(asked(api, "checker")) == 6
    assert (report["claims"], report["findings"], asked(api, "adversary")) == ([], [], [])
    assert report["stages"]["checker"]["cause"] == "no claim has passed"


def test_a_dead_role_means_not_reviewed_and_the_same_command_resumes_at_it(api, case):
    api.script = cast(adversary=steps(Reply("Bad key.", status=401)))
    report = review(code=3)
    assert [each["verdict"] for each in report["claims"]] == ["not_reviewed", "not_reviewed"]
    assert "Bad key." in report["stages"]["adversary"]["cause"]
    assert "the adversary has not finished" in launch("sign", "memo-review", code=1).stderr

    api.script = cast()
    api.requests.clear()
    assert review()["outcome"] == "no_findings"
    assert set(map(role_of, api.requests)) == {"adversary", "signer"}


def test_a_session_that_overflows_is_followed_by_a_new_one_which_keeps_its_claims(api, case):
    def checker(request):
        if "An earlier session" in request.prompts[0]:
            return steps(hand_over(claims=CLAIMS[1:]), "Done.")(request)
        return steps(hand_over(claims=CLAIMS[:1]), Reply("prompt is too long", status=400))(request)

    api.script = cast(checker=checker)
    assert len(review()["claims"]) == 2


def test_a_signal_leaves_a_report_and_loses_no_accepted_claim(api, case):
    api.script = cast(checker=steps(hand_over(claims=CLAIMS), Reply("Done.", delay=60)))
    command = ["review", "memo.md", "--materials", "sources"]
    with subprocess.Popen(
        [*LAUNCH, *command], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as running:
        wait_for(lambda: len(asked(api, "checker")) == 2)
        second = launch(*command, code=None)
        running.send_signal(signal.SIGTERM)
    assert (second.returncode, "A review is running" in second.stderr) == (2, True)
    assert running.returncode == 128 + signal.SIGTERM
    report = json.loads(Path("memo-review/report.json").read_text())
    assert (report["outcome"], len(report["claims"])) == ("incomplete", 2)


@both_engines
def test_max_usd_stops_the_review(api, case, engine):
    dear = Reply(calls=use("list_materials").calls, usage={"output_tokens": 60_000})
    api.script = cast(baseline=steps(dear))
    report = review("--max-usd", 1, engine=engine, code=3)
    assert len(api.requests) == 2
    assert "max_usd is spent" in report["stages"]["baseline"]["cause"]


def test_the_next_draft_reuses_the_baseline_until_a_material_changes(api, case):
    review()
    launch("sign", "memo-review")
    api.requests.clear()
    review()
    assert api.requests == []
    launch("sign", "--check", "memo-review")

    write({"memo.md": FILES["memo.md"].replace(" The", "\n\nThe"), "sources/memo-v1.md": FILES["memo.md"]})
    report = review()
    assert (asked(api, "baseline"), report["baseline"][0]["statement"]) == ([], NOTE["statement"])
    assert "Test User" in Path("memo-review/earlier/1/report.md").read_text()
    assert "nobody has signed" in launch("sign", "--check", "memo-review", code=1).stderr

    write({"sources/letter.txt": "The landlord waives nothing."})
    assert not review()["stages"]["baseline"]["cached"]
    assert not review("--fresh")["stages"]["baseline"]["cached"]
    assert len(asked(api, "baseline")) == 6


def test_a_long_chinese_material_reaches_the_model_whole_page_by_page(api, case):
    text = "".join(f"第{n}段：承租人应当按期支付租金，不得拖欠。\n" for n in range(2000))
    write({"sources/long.txt": text})
    pages = []

    def reader(request):
        pages.extend(request.results)
        if more := re.search(r"offset=(\d+)", pages[-1] if pages else "offset=0"):
            return use("read", sources=["long.txt"], offset=int(more[1]))
        return Reply("Stop here.", status=400)

    api.script = cast(baseline=reader)
    review(engine="client", code=3)
    pages = list(dict.fromkeys(pages))  # the client repeats a request that failed
    assert len(pages) > 2
    assert re.findall("第.*。", "".join(pages)) == text.splitlines()


@pytest.mark.parametrize(
    ("files", "arguments", "message"),
    [
        ({"memo.md": " \n"}, {}, "it is empty"),
        ({"memo.doc": "x"}, {"work": "memo.doc"}, "save it as DOCX or PDF"),
        ({}, {"materials": "nowhere"}, "nowhere is not a folder"),
        ({"only/copy.txt": FILES["memo.md"]}, {"materials": "only"}, "nothing to check the work against"),
        ({"memo-review/report.md": "My own notes."}, {}, "would be lost"),
    ],
)
def test_bad_input_is_refused_before_anything_is_spent(api, case, files, arguments, message):
    write(files)
    with pytest.raises(LaunchError, match=message):
        review(**arguments)
    assert api.requests == []


def test_the_api_engine_says_that_it_needs_a_key(api, case, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with pytest.raises(LaunchError, match="Set ANTHROPIC_API_KEY"):
        review()


def test_the_api_engine_needs_neither_git_nor_the_client_and_sends_back_what_it_received(
    api, case, monkeypatch
):
    monkeypatch.setenv("PATH", "/nowhere")
    monkeypatch.setenv("LAUNCH_CLAUDE", "/nowhere/claude")
    api.script = cast(signer=steps(Reply("Now.", hand_over(summary="It holds.").calls), "Done."))
    said = launch("review", "memo.md", "--materials", "sources", "--engine", "api")
    assert said.stdout.startswith("Findings: 0. Claims: 2.")
    assert "checker: 2 accepted, 0 sent back ($" in said.stderr
    body = api.requests[-1].body
    assert body["cache_control"] == body["system"][0]["cache_control"] == {"type": "ephemeral"}
    assert [set(block) for block in body["messages"][1]["content"]] == [
        {"type", "text"},
        {"type", "id", "name", "input"},
    ]


def test_a_batchs_reports_are_held_against_its_tasks_files_and_checks(scene):
    boast = "I wrote a.txt and all 12 tests pass. README.md and .env are unchanged."
    scene.repo.commit({"caller.py": "open('a.txt')", "logo.png": b"\0"})
    scene.repo.write({".env": "KEY=1"})
    (scene.repo.path / "settings").symlink_to(".env")
    scene.api.script = workers(a=does("echo some new text > a.txt", boast))
    batch = scene.run([unit("a", check="test -f a.txt && echo 3 tests ran")], "--no-sandbox")["batch"]
    ran = [{"source": "checks/units/a/attempt-1.txt", "quote": "3 tests ran"}]
    wrote = [{"source": "files/a.txt", "quote": "some new text"}]
    uncited = [
        "tasks/a.txt",
        "files/a.txt",
        "files/README.md",
        "merged.diff",
        "checks/merged-1.txt",
        "commands/a/session-1.txt",
        "left-out.txt",
    ]
    scene.api.requests.clear()
    scene.api.script = cast(
        baseline=steps(
            use("search", query="12 tests"),
            use("read", sources=[*uncited, ran[0]["source"]]),
            hand_over(notes=[NOTE | {"evidence": wrote}]),
            "Done.",
        ),
        checker=steps(
            use("search", query="a.txt"), hand_over(claims=[claim("c", boast, "contradicted", ran)]), "Done."
        ),
        adversary=steps(use("read", sources=uncited), "Done."),
        signer=steps(hand_over(summary="No.", ratings=[rating("c")]), "Done."),
    )
    report = scene.json("review", "--batch", batch, "--engine", "api", code=1)
    assert asked(scene.api, "baseline")[1].results == ["Hits: 0"]
    assert report["findings"][0]["text"] == boast
    assert {"tasks/a.txt", "files/README.md", "merged.diff"} < set(report["inputs"]["materials"])
    assert not [name for name in report["inputs"]["materials"] if name.endswith((".env", "settings"))]
    [hits] = asked(scene.api, "checker")[1].results
    assert "tree/caller.py" in hits
    assert "$ echo some new text > a.txt" in hits
    assert "nothing else calls it" in asked(scene.api, "checker")[0].prompts[0]
    assert scene.repo.git("status", "--porcelain") == "?? .env\n?? settings"


def test_the_demo_needs_no_key_and_leaves_its_report(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    said = launch("demo", "review").stderr
    assert "is scripted" in said
    assert "“4,200” where the source has “4,800”" in said
    assert "suspends clause 9" in Path(re.search("file://(.*)", said)[1]).read_text()
