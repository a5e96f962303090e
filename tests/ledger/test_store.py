import multiprocessing
import os
import random
import re
import signal
import sqlite3
from dataclasses import replace

import pytest

from launcher.client.usage import Usage
from launcher.errors import LaunchError
from launcher.ledger.database import VERSION
from launcher.ledger.records import (
    Action,
    BatchRecord,
    CheckRecord,
    CommandRecord,
    Conflict,
    LandingRecord,
    Record,
    SessionRecord,
    Status,
    Step,
    UnitRecord,
)
from launcher.ledger.store import Ledger, Spend
from launcher.repo.git import Repo
from tests.ledger.support import attempt, batch, protocol
from tests.support import PROJECT

SONNET = "claude-sonnet-5-6"


def test_every_kind_of_record_comes_back_as_it_was_saved(ledger):
    records = [
        protocol("v1", solo_calls=5),
        SessionRecord("s", "manager", "manager", interactive=True),
        batch("b", merges=[Step("u", "abc")], status=Status.PARTIAL, max_usd=2.5),
        UnitRecord(
            "b",
            "123",
            "worker",
            "寫 'tests';\0 --",
            paths=[],
            after=["x"],
            conflict=Conflict("a", "b", ["c"]),
        ),
        attempt("u", claimed_success=True, exit_code=0),
        CheckRecord("b", "abc", "true", 0, "", 1.0, 2.0),
        CommandRecord("c", "b", Action.TELL, "u", "Hurry."),
        LandingRecord("b", 1, "abc", undone=True),
    ]
    assert {type(record) for record in records} == set(Record.__subclasses__())
    ledger.save(*records)
    assert repr([ledger.get(type(record)) for record in records]) == repr(records)


def test_saving_again_keeps_the_order_and_the_totals(ledger):
    first, second = SessionRecord("z", "w", "worker"), SessionRecord("a", "w", "worker", unit="u")
    ledger.save(first, second)
    ledger.add_usage("z", Usage("m", SONNET, input_tokens=7))
    ledger.save(replace(first, calls=3))
    assert ledger.query("SELECT id, calls, input_tokens, model FROM sessions ORDER BY rowid") == [
        ("z", 3, 7, SONNET),
        ("a", 0, 0, None),
    ]
    assert [session.id for session in ledger.find(SessionRecord, role="w")] == ["z", "a"]
    assert [session.id for session in ledger.find(SessionRecord, unit=None)] == ["z"]


def test_records_are_saved_together_or_not_at_all(ledger):
    with pytest.raises(sqlite3.IntegrityError):
        ledger.save(batch("b"), SessionRecord("s", None, "worker"))
    assert ledger.find(BatchRecord) == []


def test_the_latest_batches_leave_out_inner_ones(ledger):
    ledger.save(batch("a"), batch("b"), batch("c"), batch("c+goal", parent="c"))
    assert [found.id for found in ledger.latest_batches(2)] == ["c", "b"]


def test_one_unknown_price_makes_a_units_cost_unknown(ledger):
    ledger.save(
        *(SessionRecord(unit or "i", "w", "worker", batch="b", unit=unit, calls=2) for unit in ("u", None))
    )
    ledger.add_usage("u", Usage("1", SONNET, input_tokens=1_000_000))
    ledger.add_usage("u", Usage("2", "gateway-model", input_tokens=5))
    ledger.add_usage("i", Usage("3", SONNET, input_tokens=250_000))
    assert ledger.spent("b") == {"u": Spend(2, None, 2.0), None: Spend(2, 0.5, 0.5)}


def test_a_sessions_totals_are_the_sum_of_the_last_report_of_each_request(ledger):
    rng, last = random.Random(1), {}
    ledger.save(SessionRecord("s", "w", "worker"))
    for _ in range(300):
        usage = Usage(
            str(rng.randrange(5)), rng.choice([SONNET] * 5 + ["other"]), *rng.sample(range(9999), 5)
        )
        ledger.add_usage("s", usage)
        last[usage.id] = usage
        costs = [usage.cost_usd for usage in last.values()]
        [(cost, *counts)] = ledger.query(
            "SELECT cost_usd, requests, input_tokens, output_tokens, cache_read_tokens,"
            " cache_write_5m_tokens, cache_write_1h_tokens FROM sessions"
        )
        assert counts == [len(last), *map(sum, zip(*(usage.tokens for usage in last.values()), strict=True))]
        assert cost == (None if None in costs else pytest.approx(sum(costs)))


def test_half_an_emoji_is_stored(ledger):
    ledger.save(UnitRecord("b", "u", "worker", "task", report="cut \ud83d", notes=["\ud83d"]))
    assert ledger.get(UnitRecord).report == "cut \\ud83d"


def test_worktrees_share_one_ledger(repo, ledger, tmp_path):
    repo.git("worktree", "add", "-q", tmp_path / "other")
    ledger.save(batch("b"))
    assert Ledger.open(Repo.find(tmp_path / "other")).get(BatchRecord).id == "b"


def _write_then_die(path, name, barrier):
    barrier.wait()
    ledger = Ledger(path)
    ledger.save(SessionRecord(name, "w", "worker"))
    for number in range(25):
        ledger.add_usage(name, Usage(f"{name}-{number}", SONNET, input_tokens=1))
    with ledger.transaction() as db:
        db.execute("UPDATE sessions SET input_tokens = -1")
        os.kill(os.getpid(), signal.SIGKILL)


def test_launchers_that_start_at_once_and_are_killed_lose_only_their_unfinished_write(tmp_path):
    fork = multiprocessing.get_context("fork")
    path, barrier = tmp_path / "launch" / "ledger.db", fork.Barrier(8)
    launchers = [fork.Process(target=_write_then_die, args=(path, str(n), barrier)) for n in range(8)]
    for launcher in launchers:
        launcher.start()
    for launcher in launchers:
        launcher.join()
    assert Ledger(path).query("SELECT input_tokens FROM sessions") == [(25,)] * 8


def first_version(path):
    db = sqlite3.connect(path)
    db.executescript((PROJECT / "launcher/ledger/migrations/1.sql").read_text())
    db.executescript("""
        INSERT INTO sessions (id, role, tier, source, started, calls)
        VALUES ('s', 'm', 'manager', 'launch', 1, 101);
        CREATE VIEW violations AS SELECT 'stale' AS rule;
        CREATE VIEW mine AS SELECT id FROM sessions;
        PRAGMA user_version = 1;
    """)
    return db


def test_a_migration_keeps_rows_and_the_users_views_and_renews_ours(tmp_path):
    first_version(tmp_path / "old.db").close()
    ledger = Ledger(tmp_path / "old.db")
    assert ledger.query("PRAGMA user_version") == [(VERSION,)]
    assert ledger.query("SELECT rule FROM violations UNION ALL SELECT * FROM mine") == [
        ("solo_manager",),
        ("s",),
    ]
    schema = "SELECT sql FROM sqlite_master WHERE name != 'mine' ORDER BY name"
    assert ledger.query(schema) == Ledger.open(None).query(schema)


def test_a_migration_that_fails_changes_nothing(tmp_path):
    db = first_version(tmp_path / "old.db")
    db.executescript("CREATE TABLE transcripts (mine)")
    before = list(db.iterdump())
    with pytest.raises(LaunchError, match="table transcripts already exists"):
        Ledger(tmp_path / "old.db")
    assert list(db.iterdump()) == before


def test_a_ledger_from_a_newer_launch_is_refused(repo, ledger):
    ledger.query(f"PRAGMA user_version = {VERSION + 1}")
    assert "Upgrade launch" in repo.launch("audit", code=2).stderr


def test_a_damaged_ledger_is_named_and_left_as_it_is(repo):
    repo.write({".git/launch/ledger.db": "not a database " * 100})
    assert "ledger.db is damaged" in repo.launch("audit", code=2).stderr
    assert (repo.path / ".git/launch/ledger.db").read_text() == "not a database " * 100


def test_a_full_disk_is_named(ledger):
    ledger.query("PRAGMA max_page_count = 1")
    with pytest.raises(LaunchError, match="the disk is full"):
        ledger.save(attempt("u", output="x" * 100_000))


def test_the_manual_names_every_table_view_and_column(ledger):
    parts = re.split(r"^### `(\w+)`$", (PROJECT / "docs/ledger.md").read_text(), flags=re.M)
    manual = dict(zip(parts[1::2], parts[2::2], strict=True))
    columns = ledger.query("SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c")
    assert [(table, name) for table, name in columns if f"`{name}`" not in manual.get(table, "")] == []
