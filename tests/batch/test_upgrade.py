"""Batches that version 0.1.0 stored, with ledger schema 2, open whole and resume."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from launcher.rehearsal.script import steps
from tests.batch.scenario import cast, does

STORED = Path(__file__).with_name("stored_0_1")
CONFLICT, PLAN, GOAL, UNPROVED = "4feaa04c", "08e12846", "b7772b4b", "f669f1a7"


@pytest.fixture
def stored(scene):
    """The bundle holds only what refs reach, as after `git gc --prune=now`."""
    scene.repo.git("fetch", "-q", STORED / "repo.bundle", "refs/launch/*:refs/launch/*", "main")
    scene.repo.git("reset", "-q", "--hard", "FETCH_HEAD")
    (scene.repo.path / ".git/launch").mkdir()
    with closing(sqlite3.connect(scene.repo.path / ".git/launch/ledger.db")) as db:
        db.executescript((STORED / "ledger.sql").read_text())
    return scene


@pytest.mark.parametrize("batch", [PLAN, GOAL])
def test_a_stopped_batch_goes_on_from_its_saved_work(stored, batch):
    stored.api.script = cast(b=does("echo rest >> b.txt"), manager=steps("Done."))
    assert stored.json("status", batch).row("a")["status"] == "DONE"

    table = stored.json("resume", batch, "--land")

    assert table.row("a")["proof"] == "failed before, passes now"
    assert (stored.repo.path / "b.txt").read_text() == "half\nrest\n"
    assert not stored.requests("a")


def test_a_conflict_that_was_pruned_is_laid_out_again(stored):
    stored.api.script = does("sed -i -E '/^(<<<<<<<|=======|>>>>>>>)/d' both")
    assert stored.repo.git("show", f"{stored.json('resume', CONFLICT)['ref']}:both") == "a\nb"


def test_an_old_done_stands_until_a_resume_holds_it_to_the_four_rules(stored):
    assert stored.json("status", UNPROVED)["status"] == "DONE"
    assert stored.sql("SELECT count(*) > 3 AS kept FROM checks WHERE run = 0") == [{"kept": 1}]

    assert stored.json("resume", UNPROVED, code=4).statuses == {"goal": "UNVERIFIED", "a": "UNVERIFIED"}
    assert not stored.api.requests
