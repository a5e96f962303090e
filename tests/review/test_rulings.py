"""What becomes of a person's rulings, and of the findings, when the roles review the work again."""

from pathlib import Path

import pytest

from launcher.review.records import Lookup
from launcher.review.ruling import rule
from launcher.review.stages.adversary import Adversary
from launcher.review.stages.checker import Checker
from launcher.review.stages.signer import Signer
from tests.review.support import PAYS, RENT, Table, challenge, claim, rating
from tests.review.test_drafts import DOUBT, MENDED, WORK, WRONG, advice, first_draft, next_draft, settle

ADDED = {"sources/new.txt": "The deposit was raised to 950 dollars."}
RAISED = {"source": "new.txt", "quote": "raised to 950 dollars"}
FREE = "The first year is free."


@pytest.fixture
def first():
    return first_draft()


def ruling(decision, id="waiver"):
    return {"challenge": id, "decision": decision, "reason": "So."}


def reasons(findings):
    return {each.text: each.decision.reason for each in findings if each.decision}


def in_both_reports(words):
    return all(words in Path("out", name).read_text() for name in ("report.md", "report.html"))


def test_a_dismissal_outlives_a_new_material_though_the_claim_is_cut_otherwise(first):
    rule(first.folder, "F1", "dismiss", "We saw the receipt.", None)
    table = next_draft(WORK, ADDED)
    assert f"contradicted: {WRONG}" in table.seat(Checker).stage.brief()
    report = settle(table, [claim("d", WRONG.removeprefix("The "), "contradicted")])
    assert list(reasons(report.dropped).values()) == ["We saw the receipt."]


def test_a_ruling_on_an_omission_outlives_a_new_material(first):
    rule(first.folder, "F2", "dismiss", "It lapsed.", None)
    report = settle(next_draft(WORK, ADDED), [claim()], rulings=[ruling("keep")])
    assert reasons(report.dropped) == {FREE: "It lapsed."}


def test_a_dismissal_waits_for_a_finding_that_one_review_does_not_raise(first):
    rule(first.folder, "F3", "dismiss", "We saw the survey.", None)
    settle(next_draft(WORK, ADDED), [claim("roof", DOUBT)])
    table = next_draft(WORK, {"sources/more.txt": "Another fact."})
    report = settle(table, [claim("roof", DOUBT, "unverifiable", [])])
    assert reasons(report.dropped) == {DOUBT: "We saw the survey."}


def test_a_kept_finding_that_the_roles_drop_is_listed_with_its_ruling_until_it_is_mended(first):
    rule(first.folder, "F1", "keep", "The receipt says 800.", None)
    for files in (ADDED, {"sources/more.txt": "Another fact."}):
        report = settle(next_draft(WORK, files), [claim("d", WRONG)])
        assert reasons(report.comparison.not_raised_again) == {WRONG: "The receipt says 800."}
        assert in_both_reports("The receipt says 800.")
    report = settle(next_draft(WORK.replace(WRONG, MENDED)), [claim("d", MENDED)])
    assert [each.text for each in report.comparison.fixed] == [WRONG]


def test_a_dismissal_does_not_hide_what_a_new_material_shows(first):
    rule(first.folder, "F1", "dismiss", "We saw the receipt.", None)
    interrupted = next_draft(WORK, ADDED)
    interrupted.folder.save(interrupted.review)
    report = settle(next_draft(f"{WORK} More."), [claim("d", WRONG, "contradicted", [PAYS, RAISED])])
    assert WRONG in [each.text for each in report.findings]
    assert in_both_reports("We saw the receipt.")


def test_a_dismissal_does_not_hide_a_new_challenge_to_a_claim_that_was_kept(first):
    rule(first.folder, "F1", "dismiss", "We saw the receipt.", None)
    table = next_draft(f"{WORK} More.")
    table.seat(Adversary).hand_over(challenges=[challenge("new", claim="deposit")])
    report = settle(table, [advice()], rulings=[ruling("keep", "new")])
    assert WRONG in [each.text for each in report.findings]


def test_an_omission_is_not_fixed_merely_because_nobody_found_it_again(first):
    table = next_draft(f"{WORK} More.", ADDED)
    assert "needs a ruling again" in table.seat(Signer).stage.brief()
    report = settle(table, [claim()], rulings=[ruling("keep")])
    assert {each.text: each.was for each in report.findings} == {FREE: "F2"}

    table = next_draft(WORK, {"sources/letter.txt": "The landlord waives nothing."})
    comparison = settle(table, [claim()]).comparison
    assert (comparison.fixed, [each.text for each in comparison.not_raised_again]) == ([], [FREE])


def test_a_fault_is_not_fixed_by_setting_its_sentence_aside(first):
    worse = WRONG.replace("900", "9,000")
    table = next_draft(WORK.replace(WRONG, worse))
    table.seat(Checker).hand_over(set_aside=[{"quote": worse}])
    comparison = settle(table, [advice()]).comparison
    assert (comparison.fixed, [each.text for each in comparison.not_raised_again]) == ([], [WRONG])


def test_the_summary_is_written_again_if_the_last_review_left_something_out():
    settle(Table({"memo.md": f"{RENT} {WRONG}"}), [claim()])
    table = next_draft(f"{RENT}\n{WRONG}")
    table.seat(Checker).hand_over(claims=[claim("d", WRONG, "contradicted")])
    assert Signer.close(table.review)
    assert settle(table, ratings=[rating("d")]).findings[0].severity == "material"


def test_a_look_up_that_failed_is_no_gap_once_its_passage_is_cut(first):
    failed = Lookup(role="checker", purpose=DOUBT, asked="Roofs Act", error="Down.", answered=False)
    first.review.lookups.append(failed)
    first.publish()
    assert next_draft(WORK.replace(WRONG, MENDED)).review.lookups == [failed]
    assert next_draft(WORK.replace(DOUBT, "")).review.lookups == []
