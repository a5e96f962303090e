import random
from pathlib import Path

import pytest

from launcher.review.edits import Edits
from launcher.review.ruling import rule
from launcher.review.stages.adversary import Adversary
from launcher.review.stages.checker import Checker
from launcher.review.stages.signer import Signer
from tests.review.support import LASTS, RENT, TERM, Table, challenge, claim, rating, write

WRONG, DOUBT, ADVICE = (
    "The deposit is 900 dollars.",
    "The roof will hold for years.",
    "So the client should stay.",
)
WORK = " ".join([RENT, WRONG, TERM, DOUBT, ADVICE])
MENDED = "The deposit is 800 dollars."


def settle(table, claims=(), **handed):
    """The roles' work on whatever is left."""
    table.seat(Checker).hand_over(claims=list(claims))
    adversary = table.seat(Adversary)
    adversary.use("read", sources=["letter.txt"])
    answers = [{"claim": id, "tried": "Read."} for id in table.review.unanswered]
    adversary.hand_over(answers=answers)
    table.seat(Signer).hand_over(summary="So.", **handed)
    return table.publish()


def advice(**more):
    return claim("advice", ADVICE, conclusion=True, **more)


def first_draft():
    """F1 is the deposit, F2 an omission and F3 the roof."""
    table = Table({"memo.md": WORK})
    claims = [claim(), claim("term", TERM, evidence=[LASTS]), claim("deposit", WRONG, "contradicted")]
    claims += [claim("roof", DOUBT, "unverifiable", []), advice()]
    settle(table, claims, findings=[challenge()], ratings=list(map(rating, ["deposit", "waiver", "roof"])))
    return table


@pytest.fixture
def first():
    return first_draft()


def next_draft(work, files=None, **options):
    return Table({"memo.md": work} | (files or {}), fresh=False, **options)


def test_only_the_edited_sentence_and_the_conclusions_are_checked_again(first):
    table = next_draft(f"Note.\n\n{WORK.replace(WRONG, MENDED)}")
    checker = table.seat(Checker)
    brief = checker.stage.brief()
    assert [each for each in (RENT, MENDED, TERM, DOUBT, ADVICE) if each in brief] == [MENDED, ADVICE]
    assert f"contradicted: {WRONG}" in brief
    assert "outside your part" in checker.hand_over(claims=[claim(status="contradicted")])
    assert table.case.work.text[slice(*table.review.claims["term"].span)] == TERM
    assert f"<after>{MENDED}</after>" in table.seat(Adversary).stage.brief()


def test_findings_are_fixed_still_open_or_new(first):
    table = next_draft(WORK.replace(WRONG, MENDED))
    claims = [claim("deposit", MENDED), advice(status="partly_supported")]
    report = settle(table, claims, rulings=[{"challenge": "waiver", "decision": "keep", "reason": "Still."}])
    assert {each.text: each.was for each in report.findings} == {
        ADVICE: None,
        "The first year is free.": "F2",
        DOUBT: "F3",
    }
    assert [each.text for each in report.comparison.fixed] == [WRONG]
    assert "Still open, was F3" in Path("out/report.html").read_text()


def test_an_omission_needs_a_ruling_again_and_is_fixed_if_it_is_struck(first):
    rule(first.folder, "F2", "keep", "Add it.", None)
    added = "The first year is free of rent."
    table = next_draft(f"{WORK} {added}")
    assert "unruled" in [gap.kind for gap in settle(table, [advice(), claim("free", added)]).gaps]
    report = settle(table, rulings=[{"challenge": "waiver", "decision": "strike", "reason": "Added."}])
    assert [each.id for each in report.comparison.fixed] == ["F2"]


def test_a_dismissal_does_not_pass_to_another_omission_on_the_same_evidence(first):
    rule(first.folder, "F2", "dismiss", "It lapsed.", None)
    table = next_draft(WORK, brief="We act for the bank.")
    report = settle(table, findings=[challenge(what="The waiver needs the bank's consent.")])
    assert [(each.verdict, each.decision) for each in report.findings] == [("omission", None)]


def test_nothing_is_called_fixed_until_its_passage_has_been_reviewed(first):
    assert settle(next_draft(WORK.replace(WRONG, MENDED)), [advice()]).comparison.fixed == []


def test_a_ruling_holds_over_later_drafts_until_its_words_change(first):
    write({"memo.md": WORK.replace(WRONG, MENDED)})
    assert "next review" in rule(first.folder, "F3", "dismiss", "We saw the survey.", None).notes[0]
    for work in (WORK.replace(WRONG, MENDED), WORK):
        report = settle(next_draft(work), [advice()])
        assert [(each.text, each.decision.reason) for each in report.dropped] == [
            (DOUBT, "We saw the survey.")
        ]
    bolder = DOUBT.replace("years", "ever")
    report = settle(
        next_draft(WORK.replace(DOUBT, bolder)), [advice(), claim("r", bolder, "unverifiable", [])]
    )
    assert bolder in [each.text for each in report.findings]


def test_a_ruling_outlives_a_draft_whose_review_was_interrupted(first):
    rule(first.folder, "F3", "dismiss", "We saw the survey.", None)
    second = next_draft(WORK, {"sources/new.txt": "A new fact."})
    second.folder.save(second.review)
    report = settle(next_draft(f"{WORK} More."), [claim("roof", DOUBT, "unverifiable", [])])
    assert report.dropped[0].decision.reason == "We saw the survey."


@pytest.mark.parametrize(
    "change", [{"files": {"sources/new.txt": "A new fact."}}, {"brief": "We act for the bank."}]
)
def test_no_verdict_is_kept_when_its_grounds_change(first, change):
    assert next_draft(WORK, **change).review.claims == {}


def test_rewrapping_the_work_costs_nothing(first):
    table = next_draft(WORK.replace(" is ", "\nis "))
    assert [kind.share_out(table.case, table.review) for kind in (Checker, Adversary, Signer)] == [[], [], []]
    assert Signer.close(table.review) == []


@pytest.mark.parametrize(
    ("old", "new", "passage"),
    [
        ("It is true that Mr. Ash paid. Fine.", "It is false that Mr. Ash paid. Fine.", "Ash paid."),
        ("These are owed:\n\n- the rent\n\nFine.", "These are not owed:\n\n- the rent\n\nFine.", "the rent"),
        ("| Year | Paid |\n| 2022 | 400 |\n\nFine.", "| Year | Owed |\n| 2022 | 400 |\n\nFine.", "400"),
        ("我们认为，甲方已付款。Fine.", "我们不认为，甲方已付款。Fine.", "甲方已付款"),
    ],
)
def test_an_edit_touches_all_that_it_can_turn_round(old, new, passage):
    def moved(words):
        return Edits(old, new).moved((old.index(words), old.index(words) + len(words)))

    assert moved(passage) is None
    assert new[slice(*moved("Fine."))] == "Fine."


def test_a_passage_that_is_kept_has_the_same_words_in_its_new_place():
    chance = random.Random(14)
    pieces = ["Rent is due. ", "Pay 5. ", "void ", "\n", "\n\n", "租金。", "| a |\n", "  ", "Mr. Ash: "]
    kept = 0
    for _ in range(300):
        old = chance.choices(pieces, k=20)
        new = [chance.choice(pieces) if chance.random() < 0.1 else piece for piece in old]
        old, new = "".join(old), "".join(new)
        edits, span = Edits(old, new), tuple(sorted(chance.sample(range(len(old) + 1), 2)))
        assert edits.replaced(span)[1] <= len(new)
        if moved := edits.moved(span):
            kept += 1
            assert "".join(old[slice(*span)].split()) == "".join(new[slice(*moved)].split())
    assert kept > 50
