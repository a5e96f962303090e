import json

import pytest
from selectolax.lexbor import LexborHTMLParser

from launcher.client.usage import Usage
from launcher.errors import LaunchError
from launcher.ledger.queries import read_only
from launcher.ledger.records import CheckRecord, SessionRecord
from tests.ledger.support import attempt, batch, protocol, select

MARKUP = '"><script>alert(1)</script>[bold]\x1b[2J'


def test_an_empty_ledger_points_to_import(repo):
    assert "--import" in repo.launch("audit").stdout
    assert json.loads(repo.launch("audit", "--json").stdout)["violations"] == []


def test_an_unknown_price_is_shown_as_unknown(repo, ledger):
    ledger.save(SessionRecord("s", "researcher", "worker"))
    ledger.add_usage("s", Usage("1", "claude-sonnet-5-6", input_tokens=1_000_000))
    ledger.add_usage("s", Usage("2", "gateway-model", input_tokens=5))
    assert "In all $2.00 + unknown" in repo.launch("audit").stdout
    [role] = json.loads(repo.launch("audit", "--json").stdout)["cost_by_role"]
    assert (role["cost_usd"], role["known_usd"]) == (None, 2)


@pytest.mark.parametrize(
    "statement",
    [
        "DELETE FROM batches",
        "WITH b AS (SELECT 1) UPDATE batches SET status = 'DONE'",
        "SELECT 1; DELETE FROM batches",
        "DROP VIEW violations",
        "PRAGMA user_version = 9",
        "PRAGMA query_only = OFF",
        "ATTACH 'other.db' AS other",
        "VACUUM INTO 'other.db'",
    ],
)
def test_sql_changes_nothing(ledger, tmp_path, statement):
    ledger.save(batch("b"))
    before = list(ledger.db.iterdump())
    with pytest.raises(LaunchError, match=r"read-only|one statement"):
        read_only(ledger, statement)
    assert list(ledger.db.iterdump()) == before
    assert not (tmp_path / "other.db").exists()


def test_sql_keeps_every_column_and_gives_valid_json(repo):
    query = "SELECT value AS a, x'00ff' AS a, 1e999 AS b FROM json_each('[7]');"
    assert select(repo, query) == [{"a": 7, "a:1": "00ff", "b": "inf"}]


def test_a_mistake_in_sql_lists_what_can_be_asked(repo):
    told = repo.launch("audit", "--sql", "SELECT * FROM violation", code=2).stderr
    assert "no such table: violation" in told
    assert "violations" in told


def test_a_protocol_is_printed_exactly_by_session_or_by_version(repo, ledger):
    text = "# 規則\r\n\nNever committed.  "
    ledger.save(protocol("abc1", text), protocol("abc2"), SessionRecord("old", "main", "coordinator"))
    ledger.save(SessionRecord("lead", "manager", "manager", protocol_version="abc1"))
    assert repo.launch("audit", "--protocol", "lea").stdout == text.replace("\r", "")
    assert json.loads(repo.launch("audit", "--protocol", "abc1", "--json").stdout)["text"] == text
    for key, cause in [("abc", "more than one"), ("old", "has no protocol"), ("%", "No session")]:
        assert cause in repo.launch("audit", "--protocol", key, code=2).stderr


def test_model_text_stays_text_in_the_terminal_and_the_page(repo, ledger):
    ledger.save(batch("b"), attempt(MARKUP, role=MARKUP, verdict="out_of_scope", reason=MARKUP))
    for args in [(), ("--sql", "SELECT reason FROM attempts")]:
        assert "[bold]\\x1b[2J" in repo.launch("audit", *args).stdout
    repo.launch("audit", "--html", "audit.html")
    page = LexborHTMLParser((repo.path / "audit.html").read_text())
    assert page.css("script, [src], [href]") == []
    assert "<script>alert(1)</script>" in page.css_first(".bar").attributes["title"]


def test_the_page_draws_a_batch_by_tier_with_its_inner_batch(repo, ledger):
    ledger.save(
        SessionRecord("lead", "coordinator", "coordinator"),
        SessionRecord("m", "manager", "manager", unit="goal"),
        batch("b", dispatcher="lead", started=100, ended=110),
        batch("b+goal", parent="b", dispatcher="m", started=102, ended=108),
        attempt("goal", role="manager", session="m", started=100, ended=109),
        attempt("part", batch="b+goal", verdict="accepted", started=102, ended=107),
        CheckRecord("b", "abc", "make test", 0, "", 109, 110),
    )
    repo.launch("audit", "--html", "audit.html")
    [drawn] = LexborHTMLParser((repo.path / "audit.html").read_text()).css("details")
    assert [tier.text() for tier in drawn.css("h3")] == ["coordinator", "manager", "worker", "check"]
    assert [lane.text() for lane in drawn.css(".lane > [title]")] == [
        "lead",
        "goal",
        "goal › part",
        "make test",
    ]
    assert drawn.css_first(".bar.accepted").attributes["style"] == "left: 20.0%; width: 50.0%"
