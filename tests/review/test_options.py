from pathlib import Path

import pytest

from launcher.errors import LaunchError
from tests.review.support import FILES, Table, asked, cast, review, sent, write
from tests.support import launch

ADVICE = {"sources/Ours/Advice 3 May.txt": "CANARY: we think that the lease is void."}
PRICE = {"sources/price.txt": "About memo.md: the price has changed."}


@pytest.fixture(autouse=True)
def case(api):
    write(FILES)
    api.script = cast()


def test_a_dry_run_says_who_sees_what_and_needs_no_key_and_writes_nothing(api, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    write(ADVICE | PRICE | {"sources/broken.pdf": b"%PDF-1"})
    said = launch("review", "memo.md", "--materials", "sources", "--dry-run", "--hide", "ours").stdout
    assert "Seen by every role (2):\n  lease.txt\n  letter.txt\n" in said
    assert "Hidden from the baseline (1):\n  price.txt: bears or mentions the work's name\n" in said
    assert "Hidden from every role (1):\n  Ours/Advice 3 May.txt: hidden with --hide\n" in said
    assert "Cannot be read, wholly or in part (1):\n  broken.pdf: " in said
    assert "Estimate: about $0." in said
    assert (api.requests, Path("memo-review").exists()) == ([], False)


def test_the_estimate_counts_only_what_is_left():
    review()
    assert review("--dry-run")["estimate_usd"] == 0
    write({"memo.md": FILES["memo.md"] + "The roof is sound."})
    assert [each["role"] for each in review("--dry-run")["estimates"]] == ["checker", "adversary", "signer"]


def test_a_hidden_file_stays_hidden_when_the_flag_is_forgotten_and_does_not_void_the_signature(api):
    write(ADVICE)
    review("--hide", "advice*", "--brief", "We act for the tenant.")
    launch("sign", "memo-review")
    launch("sign", "--check", "memo-review")
    assert review("--fresh")["brief"] == "We act for the tenant."
    assert "Advice" not in sent(api, "baseline") + sent(api, "adversary")
    assert "Ours/Advice 3 May.txt" in review("--dry-run", "--show", "ours/")["visible"]


def test_show_overrules_the_screen_but_cannot_reveal_the_work_or_a_review():
    review("--out", "sources/old")
    write(PRICE)
    Path("sources/link.md").symlink_to("../memo.md")
    assert Table(screen={"*": "show"}).case.blind.names == ("lease.txt", "letter.txt", "price.txt")


def test_a_glob_that_matches_nothing_is_refused(api):
    with pytest.raises(LaunchError, match=r"--hide sources/letter\.txt matches no file"):
        review("--hide", "sources/letter.txt")
    assert api.requests == []


def test_a_new_brief_keeps_the_baseline_and_asks_the_others_again(api):
    review()
    api.requests.clear()
    review("--brief", "We act for the landlord.")
    assert (len(asked(api, "baseline")), len(asked(api, "checker"))) == (0, 2)
