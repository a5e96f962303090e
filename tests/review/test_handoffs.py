import random

import pytest

from launcher.evidence import text_document
from launcher.review.coverage import uncovered
from launcher.review.stages.adversary import Adversary
from launcher.review.stages.baseline import Baseline
from launcher.review.stages.checker import Checker
from launcher.review.stages.signer import Signer
from tests.review.support import (
    ANSWERS,
    CLAIMS,
    LASTS,
    NOTE,
    PAYS,
    RENT,
    TERM,
    WAIVES,
    Table,
    challenge,
    claim,
)

FORGED = {"source": "lease.txt", "quote": "shall pay 4,200 each month"}


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"quote": "The monthly rent comes to 4,900 dollars."}, "must be copied from the work"),
        ({"evidence": [FORGED]}, "4,200"),
        ({"evidence": [PAYS, FORGED]}, "evidence 2"),
        ({"evidence": [PAYS | {"source": "letter.txt"}]}, "not in letter.txt, but in lease.txt"),
        ({"evidence": [{"source": "memo.md", "quote": RENT}]}, "no source `memo.md`"),
        ({"evidence": [{"source": "../memo.md", "quote": RENT}]}, "no source"),
        ({"evidence": [{"source": "baseline", "quote": NOTE["statement"]}]}, "no source `baseline`"),
        *(
            ({"status": status, "evidence": []}, f"`{status}` needs evidence")
            for status in ("supported", "partly_supported", "contradicted", "outdated")
        ),
        ({"status": "unsupported", "evidence": []}, "needs `searches`"),
        ({"status": "unsupported", "searches": ["rent"]}, "you never ran the search `rent`"),
        ({"status": "probably"}, "status: Input should be"),
        ({"reason": " "}, "reason: String should have"),
    ],
)
def test_a_faulty_claim_goes_back_alone_with_its_reason(fields, reason):
    table = Table()
    table.seat(Baseline).use("search", query="rent")  # another role's search is not this one's
    answer = table.seat(Checker).hand_over(claims=[claim() | fields, CLAIMS[1]])
    assert "Accepted: 1. Sent back: 1." in answer
    assert reason in answer
    assert list(table.review.claims) == ["term"]


@pytest.mark.parametrize("item", [None, 7, "text", [], {}, {"id": ["a"]}, claim("x", reason="\ud800")])
def test_a_malformed_item_does_not_take_the_others_with_it(item):
    table = Table()
    assert "Accepted: 2. Sent back: 1." in table.seat(Checker).hand_over(claims=[*CLAIMS, item])
    assert table.finish().outcome == "incomplete"


def test_an_unsupported_claim_lists_its_real_searches_and_what_could_not_be_searched():
    table = Table({"sources/scan.png": b"\x89PNG"})
    checker = table.seat(Checker)
    unsupported = claim(status="unsupported", evidence=[], searches=["Dollars"])
    checker.use("search", query="dollars", source="letter.txt")
    assert "over all the materials" in checker.hand_over(claims=[unsupported])
    checker.use("search", query="dollars")
    checker.hand_over(claims=[unsupported])
    [reported] = table.finish().claims
    assert [(each.source, each.hits) for each in reported.searches] == [("letter.txt", 0), (None, 0)]
    assert reported.unreadable == ["scan.png"]


def test_an_item_is_left_blank_after_three_tries():
    table = Table()
    checker = table.seat(Checker)
    answers = [checker.hand_over(claims=[claim(evidence=[FORGED])]) for _ in range(3)]
    assert "tries left: 2" in answers[0]
    assert "left blank" in answers[2]
    assert "Accepted: 0" in checker.hand_over(claims=[claim()])
    report = table.finish()
    assert report.claims == []
    assert RENT in next(gap for gap in report.gaps if gap.kind == "blank").items[0]


def test_a_correction_clears_the_blank_even_under_another_id():
    table = Table()
    checker = table.seat(Checker)
    checker.hand_over(claims=[claim(evidence=[FORGED])])
    checker.hand_over(claims=[claim("again")])
    assert table.review.stages["checker"].blanks == {}


def test_a_claim_that_comes_back_in_parts_leaves_no_blank_once_all_have_come():
    table = Table()
    checker = table.seat(Checker)
    checker.hand_over(claims=[claim("both", f"{RENT} {TERM}", evidence=[FORGED]), CLAIMS[0]])
    checker.hand_over(set_aside=[{"quote": TERM}])
    assert checker.stage.handoff.open_faults
    checker.hand_over(claims=CLAIMS[1:])
    assert table.review.stages["checker"].blanks == {}


def test_a_wider_claim_does_not_bury_one_that_never_passed():
    checker = Table().seat(Checker)
    checker.hand_over(claims=[claim("sum", "4,800 dollars", "contradicted", [FORGED]), claim()])
    assert checker.stage.handoff.open_faults


def test_a_slip_in_a_heading_or_an_id_that_is_put_right_leaves_the_review_complete():
    table = Table({"memo.md": f"Advice on the lease\n\n{RENT} {TERM}"})
    checker, adversary = table.seat(Checker), table.seat(Adversary)
    checker.hand_over(claims=CLAIMS, set_aside=[{"quote": "Advice on a lease"}])
    checker.hand_over(set_aside=[{"quote": "Advice on the lease"}])
    adversary.use("read", sources=["letter.txt"])
    adversary.hand_over(answers=[ANSWERS[0] | {"claim": "rents"}, *ANSWERS])
    assert checker.stage.handoff.open_faults == adversary.stage.handoff.open_faults == []
    assert table.finish().outcome == "no_findings"


def test_of_an_archive_the_adversary_opens_twenty_files_and_the_report_names_the_rest():
    table = Table({f"sources/mail/{number:02}.txt": "Nothing new." for number in range(21)})
    table.seat(Checker).hand_over(claims=CLAIMS)
    adversary = table.seat(Adversary)
    adversary.use("search", query="waives")
    adversary.hand_over(answers=ANSWERS)
    adversary.use("read", sources=[f"mail/{number:02}.txt" for number in range(18)])
    assert table.finish().outcome == "incomplete"
    adversary.use("search", query="rent", source="mail/18.txt")
    assert table.finish().outcome == "incomplete"
    adversary.use("search", query="new", source="mail/18.txt")
    report = table.finish()
    assert (report.outcome, report.only_searched) == ("no_findings", ["mail/19.txt", "mail/20.txt"])


def test_a_failed_correction_withdraws_the_earlier_verdict():
    table = Table()
    table.seat(Checker).hand_over(claims=[claim(), claim(status="contradicted", evidence=[FORGED])])
    assert table.review.claims == {}


def test_an_id_that_is_used_twice_loses_neither_claim():
    table = Table()
    table.seat(Checker).hand_over(claims=[claim("c"), claim("c", TERM, evidence=[LASTS])])
    assert [each.quote for each in table.review.claims.values()] == [RENT, TERM]


def test_one_claim_cannot_cover_a_whole_page():
    page = " ".join(f"Sentence number {n} says something." for n in range(40))
    checker = Table({"memo.md": page}).seat(Checker)
    answer = checker.hand_over(claims=[claim(quote=page)], set_aside=[{"quote": page}])
    assert answer.count("cut it into parts") == 2


def test_words_that_the_work_repeats_need_a_claim_each_time():
    table = Table({"memo.md": f"{RENT}\n\nHad it been renewed:\n\n{RENT}\n"})
    checker = table.seat(Checker)
    checker.hand_over(claims=[claim()], set_aside=[{"quote": "Had it been renewed:"}])
    assert [each.place for each in table.finish().unchecked] == ["line 5"]
    checker.hand_over(claims=[claim("second")])
    assert table.finish().unchecked == []


@pytest.mark.parametrize(
    ("work", "claims", "left"),
    [
        ("Rent is due, and therefore we pay.", ["Rent is due", "we pay"], []),
        ("Rent is due and the fee is 5.", ["Rent is due"], ["and the fee is 5."]),
        ("Rent is due. It is void. We pay.", ["Rent is due.", "We pay."], ["It is void."]),
        ("1. Rent is due.\n2. We pay.\n\n---\n", ["Rent is due.", "We pay."], []),
        ("# No case\nRent is due.", ["Rent is due."], ["# No case"]),
        ("租金已付，因此合同有效。担保无效。", ["租金已付", "合同有效"], ["担保无效。"]),
    ],
)
def test_what_counts_as_uncovered(work, claims, left):
    covered = [(work.index(each), work.index(each) + len(each)) for each in claims]
    assert [work[a:b] for a, b in uncovered(text_document("w", work), covered)] == left


def test_no_figure_escapes_both_the_claims_and_the_unchecked_passages():
    chance = random.Random(6)
    for _ in range(200):
        work = "".join(
            chance.choices(["fee ", "is 4512 ", "void. ", "\n", "\n\n", "租金", "。", "# ", "| "], k=30)
        )
        edges = sorted(chance.sample(range(len(work)), 4))
        covered = [(edges[0], edges[1]), (edges[2], edges[3])]
        spans = covered + uncovered(text_document("w", work), covered)
        assert all(any(a <= at < b for a, b in spans) for at, char in enumerate(work) if char.isdigit()), work


def test_a_short_heading_can_be_set_aside_but_a_short_word_in_a_sentence_cannot():
    table = Table({"memo.md": f"## 1. Facts\n\n{RENT}\n"})
    answer = table.seat(Checker).hand_over(
        claims=[claim()], set_aside=[{"quote": "Facts"}, {"quote": "rent"}]
    )
    assert "Accepted: 2. Sent back: 1." in answer
    assert table.finish().unchecked == []


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"evidence": [FORGED]}, "not in lease.txt"),
        ({"evidence": []}, "a fact needs evidence"),
        ({"kind": "contradiction", "evidence": [PAYS, PAYS]}, "both sides"),
        ({"kind": "silence", "evidence": []}, "needs `searches`"),
    ],
)
def test_the_baseline_is_validated_too(fields, reason):
    table = Table()
    assert reason in table.seat(Baseline).hand_over(notes=[NOTE | fields])
    assert table.review.notes == {}


@pytest.mark.parametrize(("kind", "items"), [(Adversary, "challenges"), (Signer, "findings")])
@pytest.mark.parametrize(
    "fault",
    [{"what": ""}, {"why": ""}, {"fix": ""}, {"evidence": []}, {"evidence": [FORGED]}, {"claim": "x"}],
)
def test_a_challenge_needs_all_four_parts_whoever_makes_it(kind, items, fault):
    answer = Table().seat(kind).hand_over(**{items: [challenge("good"), challenge("bad", **fault)]})
    assert "Accepted: 1. Sent back: 1." in answer
    assert "`bad`" in answer


def test_the_adversary_owes_every_supported_claim_and_every_uncited_material():
    table = Table()
    table.seat(Checker).hand_over(claims=CLAIMS)
    adversary = table.seat(Adversary)
    assert "try first, then answer" in adversary.hand_over(answers=ANSWERS[:1])
    adversary.use("read", sources=["lease.txt"])
    adversary.hand_over(answers=ANSWERS[:1])
    adversary.use("search", query="nothing of the kind")
    adversary.use("read", sources=["letter.txt"], offset=9999)
    assert [line.split(": ")[1] for line in adversary.stage.owed()] == ["term", "letter.txt"]
    report = table.finish()
    assert [each.verdict for each in report.claims] == ["supported", "not_reviewed"]
    assert [gap.kind for gap in report.gaps] == ["unanswered", "unopened"]

    adversary.use("read", sources=["letter.txt"])
    adversary.hand_over(answers=ANSWERS[1:])
    assert table.finish().outcome == "no_findings"


@pytest.mark.parametrize(
    ("decision", "outcome", "verdicts"),
    [
        ("keep", "findings", ["challenged", "omission"]),
        ("strike", "no_findings", []),
        (None, "incomplete", ["challenged", "omission"]),
    ],
)
def test_a_challenge_is_a_finding_unless_the_signer_strikes_it(decision, outcome, verdicts):
    table = Table()
    table.seat(Checker).hand_over(claims=CLAIMS)
    adversary = table.seat(Adversary)
    adversary.use("search", query="rent")
    adversary.hand_over(challenges=[challenge("a", claim="rent"), challenge("b")], answers=ANSWERS[1:])
    rulings = [{"challenge": id, "decision": decision, "reason": "So."} for id in "ab" if decision]
    table.seat(Signer).hand_over(rulings=rulings)
    report = table.finish()
    assert (report.outcome, [each.verdict for each in report.findings]) == (outcome, verdicts)


def test_repeating_a_good_item_buys_no_more_tries():
    checker = Table().seat(Checker)
    for number in range(7):
        assert not checker.stage.handoff.stalled
        checker.hand_over(claims=[claim(), claim(f"x{number}", TERM, evidence=[FORGED])])
    assert checker.stage.handoff.stalled


def test_a_checker_cannot_wave_the_work_through_by_setting_it_aside():
    rest = [f"Payment number {n} was made in full and on time." for n in range(10)]
    table = Table({"memo.md": " ".join([RENT, *rest])})
    table.seat(Checker).hand_over(claims=[claim()], set_aside=[{"quote": each} for each in rest])
    assert "aside" in [gap.kind for gap in table.finish().gaps]


def test_roles_that_were_shown_nothing_cannot_pass_the_work():
    table = Table()
    baseline = table.seat(Baseline)
    for source in (None, "lease.txt", "letter.txt"):
        baseline.use("search", query="zebra", source=source)
    baseline.hand_over(notes=[NOTE | {"kind": "silence", "evidence": [], "searches": ["zebra"]}])
    table.seat(Checker).hand_over(claims=CLAIMS)
    adversary = table.seat(Adversary)
    adversary.use("search", query="zebra", source="letter.txt")
    assert "Accepted: 0" in adversary.hand_over(answers=ANSWERS)
    assert [gap.kind for gap in table.finish().gaps] == ["unread", "unanswered", "unopened"]


def test_each_hit_in_a_table_is_shown_in_its_own_row_under_its_header():
    rows = "Year,Rent,Deposit\n2022,4800,100\n2023,4800,200\n"
    hits = Table({"sources/rents.csv": rows}).seat(Checker).use("search", query="4800", source="rents.csv")
    shown = [hit.splitlines()[1:] for hit in hits.split("\n\n")[1:]]
    assert shown == [
        ["| Year | Rent | Deposit |", f"| {row} |"] for row in ("2022 | 4800 | 100", "2023 | 4800 | 200")
    ]


@pytest.mark.parametrize(
    ("decision", "verdict"), [("keep", "supported"), ("strike", "contradicted"), (None, "contradicted")]
)
def test_the_adversary_raises_a_status_only_if_the_signer_agrees(decision, verdict):
    table = Table()
    table.seat(Checker).hand_over(claims=[claim(status="contradicted", evidence=[WAIVES])])
    table.seat(Adversary).hand_over(challenges=[challenge(claim="rent", status="supported", evidence=[PAYS])])
    rulings = [{"challenge": "waiver", "decision": decision, "reason": "So."}] if decision else []
    table.seat(Signer).hand_over(rulings=rulings)
    report = table.finish()
    assert (report.claims[0].status, report.claims[0].verdict) == ("contradicted", verdict)
    assert [each.claim for each in (report.dropped if verdict == "supported" else report.findings)] == [
        "rent"
    ]


def test_the_signer_changes_a_status_either_way_but_only_on_evidence():
    table = Table()
    table.seat(Checker).hand_over(claims=[claim(status="unverifiable", evidence=[]), CLAIMS[1]])
    signer = table.seat(Signer)
    raising = challenge("up", claim="rent", status="supported", what="It is right.")
    assert "Accepted: 0" in signer.hand_over(findings=[raising | {"evidence": [FORGED]}])
    signer.hand_over(
        findings=[raising | {"evidence": [PAYS]}, challenge(claim="term", status="contradicted")]
    )
    assert [each.verdict for each in table.finish().claims] == ["supported", "contradicted"]


def test_a_challenge_never_takes_the_id_of_a_claim():
    table = Table()
    table.seat(Checker).hand_over(claims=CLAIMS)
    table.seat(Adversary).hand_over(challenges=[challenge("rent")])
    assert list(table.review.challenges) == ["rent-2"]
