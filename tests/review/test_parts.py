import json
import random

import pytest

from benchmarks.matter import Matter, Reader
from launcher.rehearsal.script import Reply, steps
from launcher.review import shares
from launcher.review.stages.baseline import Baseline
from tests.review.support import (
    FILES,
    NOTE,
    READ,
    Table,
    asked,
    cast,
    hand_over,
    review,
    role_of,
    sent,
    use,
    write,
)
from tests.support import launch


@pytest.fixture
def matter(api):
    matter = Matter(claims=24)
    write(
        {f"sources/{name}": text for name, text in matter.contracts().items()} | {"memo.md": matter.opinion()}
    )
    api.script = Reader(matter, seconds=0)
    return matter


def briefs(api, role):
    return [request.prompts[0] for request in asked(api, role) if request.step == 0]


def test_each_stage_is_shared_out_and_every_part_of_the_baseline_is_blind(api, matter):
    write({"sources/CANARY.txt": matter.opinion()})
    report = review("--brief", "CANARY: we act for the buyer.", "--as-of", "2019-03-04", code=1)
    assert (len(report["claims"]), len(report["findings"])) == (24, 2)
    *readers, across = report["stages"]["baseline"]["parts"]
    assert [sorted(part["read"]) for part in readers] == [
        [each["source"] for each in part["excerpts"]] for part in readers
    ]
    assert (len(readers), across["across"], len(report["baseline"])) == (3, True, 48)
    assert "lot 47" in asked(api, "baseline")[-1].results[0]
    assert not [
        secret
        for secret in ("CANARY", "2019", "memo.md", "the client owes")
        if secret in sent(api, "baseline")
    ]
    assert [len(briefs(api, role)) for role in ("checker", "adversary", "signer")] == [2, 3, 1]
    informed = [brief for role in ("checker", "adversary", "signer") for brief in briefs(api, role)]
    assert all("we act for the buyer" in brief and "2019-03-04" in brief for brief in informed)


def test_a_failed_part_is_the_only_one_to_run_again(api, matter):
    reader, last = api.script, matter.sentence(matter.lots[-1])

    def failing(request):
        fails = role_of(request) == "checker" and last in request.prompts[0]
        return Reply("Bad key.", status=401) if fails else reader(request)

    api.script = failing
    assert len(review(code=3)["claims"]) == 12
    api.script = Reader(matter, seconds=0)
    api.requests.clear()
    assert len(review(code=1)["claims"]) == 24
    assert (briefs(api, "baseline"), len(briefs(api, "checker"))) == ([], 1)


def test_a_second_draft_costs_a_fraction_of_the_first(api, matter):
    review(code=1)
    first = sum(request.size for request in api.requests)
    api.requests.clear()
    matter.wrong.remove(0)
    write({"memo.md": matter.opinion()})
    api.script = Reader(matter, seconds=0)
    report = review(code=1)
    assert (len(report["comparison"]["fixed"]), report["comparison"]["claims_kept"]) == (1, 20)
    assert sum(request.size for request in api.requests) < first / 5


def test_a_session_that_fills_its_context_hands_over_to_a_new_one_which_reads_on(api, monkeypatch):
    monkeypatch.setattr(shares, "READING_TOKENS", 10**6)
    text = "The landlord keeps the roof in good repair at all times.\n" * 9000
    write(FILES | {"sources/long.txt": text})

    def reader(request):
        pages = [use("read", sources=["long.txt"], offset=at).calls[0] for at in range(0, len(text), 35_000)]
        if "An earlier session" in request.prompts[0]:
            return steps(Reply(calls=(*pages[8:], *READ.calls)), hand_over(last=True))(request)
        return steps(Reply(calls=tuple(pages)), hand_over(notes=[NOTE]), "Done.")(request)

    api.script = cast(baseline=reader)
    report = review(code=3)
    assert "nearly full" in asked(api, "baseline")[1].results[-1]
    assert max(request.size for request in api.requests) // 4 < 150_000
    assert "long.txt (from offset" in briefs(api, "baseline")[1]
    assert report["stages"]["baseline"]["share_read"] == 1


def test_a_part_cannot_claim_another_parts_search():
    table = Table()
    table.seat(Baseline).use("search", query="zebra")
    silence = NOTE | {"kind": "silence", "evidence": [], "searches": ["zebra"]}
    assert "you never ran" in table.seat(Baseline).hand_over(notes=[silence])


def test_a_last_handoff_ends_the_session_only_if_nothing_is_owed(api, repo, monkeypatch):
    monkeypatch.chdir(repo.path)
    write(FILES)
    api.script = cast(
        baseline=steps(hand_over(notes=[NOTE], last=True), READ, hand_over(last=True), "Never.")
    )
    review(engine="client")
    assert "lease.txt, letter.txt" in asked(api, "baseline")[1].results[0]
    assert len(asked(api, "baseline")) == 3
    sql = "SELECT outcome FROM sessions WHERE role = 'baseline'"
    assert json.loads(launch("audit", "--sql", sql, "--json").stdout) == [{"outcome": "finished"}]


def test_shares_keep_every_item_in_order_and_are_about_even():
    chance = random.Random(14)
    for _ in range(200):
        sizes, count = [chance.randint(1, 50) for _ in range(chance.randint(0, 60))], chance.randint(1, 9)
        cut = shares.in_shares(sizes, sizes, count)
        assert [size for share in cut for size in share] == sizes
        assert all(sum(share) <= sum(sizes) / count + 50 for share in cut)
