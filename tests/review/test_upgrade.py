"""`format1/` holds reviews of the usual small case, as release 0.1.0 wrote them."""

import json
import shutil
from pathlib import Path

import pytest

from launcher.rehearsal.script import steps
from launcher.review import signing
from launcher.review.case import Case
from launcher.review.folder import Folder
from launcher.review.records import Exclusion
from launcher.review.ruling import rule
from tests.review.support import CLAIMS, FILES, RENT, TERM, asked, cast, hand_over, review, write

SIGNED = Folder(Path("signed"))


@pytest.fixture(autouse=True)
def stored():
    write(FILES)
    shutil.copytree(Path(__file__).with_name("format1"), ".", dirs_exist_ok=True)


def test_a_signed_review_opens_at_no_cost_and_keeps_its_signature(api):
    assert signing.check(SIGNED).signer.name == "Test User"
    report = review("--out", "signed", code=1)
    assert api.requests == []
    assert [(each["verdict"], each["text"]) for each in report["findings"]] == [("challenged", RENT)]
    assert report["claims"][0]["challenges"][0]["ruling"]["reason"] == "It is signed."
    assert report["stages"]["adversary"]["read"] == ["lease.txt", "letter.txt"]
    assert signing.check(SIGNED).signer.name == "Test User"


def test_a_signature_holds_though_todays_screen_excludes_a_file_that_it_names(monkeypatch):
    case_of = Folder.case_of

    def screening_more(folder, review):
        case = case_of(folder, review)
        excluded = {"letter.txt": Exclusion(reason="copy")}
        return Case(case.path, case.work, case.options, case.files, excluded, None)

    monkeypatch.setattr(Folder, "case_of", screening_more)
    assert signing.check(SIGNED).outcome == "findings"
    write({"sources/letter.txt": "Another letter."})
    with pytest.raises(signing.Refused, match=r"letter\.txt has changed"):
        signing.check(SIGNED)


def test_an_unsigned_review_can_be_signed_or_ruled_on():
    Path("signed/signature.json").unlink()
    assert signing.sign(SIGNED).outcome == "findings"
    rule(SIGNED, "F1", "dismiss", "It lapsed.", None)
    assert signing.sign(SIGNED).outcome == "no_findings"


def test_an_interrupted_review_resumes_even_if_its_offsets_have_shifted(api):
    state = json.loads(Path("interrupted/state.json").read_text())
    state["claims"]["rent"]["span"] = [9, 49]
    write({"interrupted/state.json": json.dumps(state)})
    api.script = cast(checker=steps(hand_over(claims=CLAIMS[1:]), "Done."))
    report = review("--out", "interrupted")
    assert [each["span"] for each in report["claims"]] == [[0, 40], [41, 77]]
    brief = asked(api, "checker")[0].prompts[0]
    assert (asked(api, "baseline"), RENT in brief, TERM in brief) == ([], False, True)


def test_the_next_draft_keeps_only_the_baseline_and_is_compared_with_it(api):
    review("--out", "signed", code=1)
    write({"memo.md": f"{RENT}\n\n{TERM}"})
    api.script = cast()
    report = review("--out", "signed")
    assert asked(api, "baseline") == []
    assert [each["text"] for each in report["comparison"]["not_raised_again"]] == [RENT]
    assert "Signed by" in Path("signed/earlier/1/report.md").read_text()
