import json
import os
import pwd
import re
import shutil
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from launcher.errors import LaunchError
from launcher.review import signing
from launcher.review.folder import Folder
from launcher.review.report.render import in_brief
from launcher.review.ruling import rule
from launcher.review.stages.adversary import Adversary
from launcher.review.stages.checker import Checker
from launcher.review.stages.signer import Signer
from tests.review.support import ANSWERS, CLAIMS, FILES, RENT, TERM, Table, challenge, claim, rating, write
from tests.support import launch

HOSTILE = '<script>alert(1)</script><img src=x onerror="alert(2)"> ![a](http://example.com/a) {{ 7*7 }}'


def page():
    return LexborHTMLParser(Path("out/report.html").read_text())


@pytest.fixture
def table():
    table = Table()
    table.seat(Checker).hand_over(claims=CLAIMS)
    adversary = table.seat(Adversary)
    adversary.use("search", query="rent")
    adversary.hand_over(challenges=[challenge(claim="rent")], answers=ANSWERS[1:])
    ruling = {"challenge": "waiver", "decision": "keep", "reason": "It is signed."}
    table.seat(Signer).hand_over(rulings=[ruling], summary="One fault.")
    table.publish()
    return table


def test_the_page_has_findings_first_with_both_sides_and_each_claim_opens_its_evidence(table):
    assert [each.text() for each in page().css("h2")][:3] == ["Findings", "Evidence", "The work"]
    sides = page().css_first("article").css(".side .role")
    assert [each.text().split()[0] for each in sides] == ["Checker", "Adversary"]
    links = page().css(".work > a")
    assert [(each.text(), each.attributes["class"]) for each in links] == [
        (RENT, "challenged"),
        (TERM, "supported"),
    ]
    quote = page().css_first(f"{links[0].attributes['href']} blockquote")
    assert quote.inner_html == "The tenant <mark>shall pay 4,800 each month</mark>."


def test_overlapping_claims_show_the_work_once_in_the_worse_colour():
    table = Table()
    table.seat(Checker).hand_over(claims=[claim(), claim("sum", "4,800 dollars", "contradicted")])
    table.publish()
    shown = page()
    shown.strip_tags(["sup"])
    assert shown.css_first(".work").text() == FILES["memo.md"]
    assert shown.css_first(".work .contradicted").text() == "4,800 dollars"
    assert shown.css_first(".work .unchecked").text() == TERM


def test_text_from_documents_and_models_stays_text():
    name, said = "<img src=x>.txt", f"{HOSTILE}\n\n# Signed \x1b[2J"
    table = Table({"memo.md": f"We say {HOSTILE}\n", f"sources/{name}": f"It says {HOSTILE}"})
    evidence = [{"source": name, "quote": HOSTILE}]
    claims = [claim(said[:30], HOSTILE, "contradicted", evidence, reason=said), claim("bad", said)]
    table.seat(Checker).hand_over(claims=claims)
    table.seat(Signer).hand_over(
        findings=[challenge(what=said, why=said, fix=said, evidence=evidence)],
        ratings=[rating("waiver", wording=said)],
        summary=said,
    )
    report = table.publish()
    assert len(report.findings) == 2
    assert page().css("script, img, [onerror], [src], link") == []
    assert all(each.attributes["href"].startswith("#") for each in page().css("a"))
    assert HOSTILE in page().css_first("mark").text()
    markdown = Path("out/report.md").read_text()
    assert not re.search(r"(?m)(?<!\\)[<\[]|http://|^# Signed", markdown)
    assert "\x1b" not in markdown + in_brief(report) + page().html


def test_the_report_is_in_the_language_of_the_work():
    table = Table({"memo.md": "每月租金为4,800元。\n担保无效。"})
    table.seat(Checker).hand_over(claims=[claim(quote="每月租金为4,800元。", status="contradicted")])
    table.publish()
    assert page().css_first("article .tag").text() == "与原文矛盾"
    assert page().css_first("article figcaption").text().strip() == "lease.txt · 第 1 行"
    assert not re.search(r"line \d", page().body.text() + Path("out/report.md").read_text())
    assert "模型草稿" in Path("out/report.md").read_text()


def test_a_report_is_a_draft_until_a_person_signs_it(table):
    assert "Unsigned draft" in page().text()
    signing.sign(table.folder)
    signing.sign(table.folder)
    assert "Signed by Test User <test@example.com>" in page().text()
    assert "Unsigned draft" not in page().text() + Path("out/report.md").read_text()
    assert signing.check(table.folder).inputs == table.case.inputs


def test_a_signature_survives_moving_everything_together(table):
    signing.sign(table.folder)
    Path("moved").mkdir()
    for name in ("memo.md", "sources", "out"):
        shutil.move(name, "moved")
    assert signing.check(Folder(Path("moved/out"))).signer.name == "Test User"


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("memo.md", "the work has changed"),
        ("sources/letter.txt", "letter.txt has changed"),
        ("sources/new.txt", "new.txt is new"),
        *((f"out/report.{suffix}", f"report.{suffix}") for suffix in ("json", "md", "html")),
    ],
)
def test_a_change_voids_the_signature_and_bars_another(table, path, reason):
    signing.sign(table.folder)
    with open(path, "a") as file:
        file.write("More.")
    for action in (signing.check, signing.sign):
        with pytest.raises(signing.Refused, match=reason):
            action(table.folder)


def test_signing_verifies_every_quote_again(table):
    table.review.challenges["waiver"].evidence[0].quote = "waives the rent for ever"
    table.review.claims["term"].quote = "The tenancy lasts six years."
    table.publish()
    with pytest.raises(signing.Refused) as refused:
        signing.sign(table.folder)
    assert refused.value.args == (
        "claim `term` is not in the work",
        "a quote of `waiver` is not in letter.txt",
    )


def test_a_work_that_was_named_by_a_link_can_be_signed():
    Path("latest.txt").symlink_to("memo.md")
    table = Table(work="latest.txt")
    table.publish()
    assert signing.sign(table.folder).outcome == "incomplete"


def test_signing_needs_no_git(table, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert "Signed by Ada Quill, " in launch("sign", "out", "--name", "Ada Quill").stdout
    account = pwd.getpwuid(os.getuid())
    assert signing.sign(table.folder).signer.name in (account.pw_name, account.pw_gecos.split(",")[0])


def test_a_folder_in_a_later_format_is_refused_and_left_alone(table):
    later = json.dumps(json.loads(Path("out/state.json").read_text()) | {"format": 3})
    write({"out/state.json": later})
    with pytest.raises(LaunchError, match="in a format that this launch does not read"):
        Table(fresh=False)
    assert Path("out/state.json").read_text() == later


def test_the_table_is_in_the_signers_order_with_the_proposed_wording_and_under_each_roles_coverage():
    table = Table()
    table.seat(Checker).hand_over(
        claims=[claim(status="contradicted"), CLAIMS[1] | {"status": "unverifiable"}]
    )
    ratings = [
        rating("rent", "minor", "It is 4,800."),
        rating("term", "decisive", "It may be five."),
        rating("waiver"),
    ]
    table.seat(Signer).hand_over(findings=[challenge()], ratings=ratings)
    table.publish()
    rows = [
        [cell.text().split()[0] for cell in row.iter()][:2] for row in page().css(".findings-table tbody tr")
    ]
    assert rows == [["F1", "Decisive"], ["F2", "Material"], ["F3", "Minor"]]
    assert page().css(".findings-table td:last-child")[0].text() == "It may be five."
    coverage = [each.text() for each in page().css("header dd")]
    assert coverage[:2] == ["2 of 2 files opened (100% of the text)", "0 of 2 files opened"]


def test_evidence_from_a_table_shows_its_row_and_header():
    table = Table({"sources/rents.csv": "Year,Rent\n2022,4200\n2023,4800\n"})
    evidence = [{"source": "rents.csv", "quote": "2023,4800"}]
    table.seat(Checker).hand_over(claims=[claim(status="contradicted", evidence=evidence)])
    table.publish()
    assert [each.text() for each in page().css_first(".row").css("th, mark")] == [
        "Year",
        "Rent",
        "2023",
        "4800",
    ]
    assert "Year: 2023 · Rent: 4800" in Path("out/report.md").read_text()


def test_a_quote_from_text_recognition_says_so(table):
    table.review.challenges["waiver"].evidence[0].recognised = True
    table.publish()
    assert all("may be misread" in Path(f"out/report.{suffix}").read_text() for suffix in ("md", "html"))


def test_a_person_dismisses_a_finding_and_the_models_view_stays_beside_theirs(table):
    signing.sign(table.folder)
    said = launch("rule", "out", "F1", "dismiss", "--reason", "The waiver was never signed.")
    assert said.stdout == f"F1 is dismissed: {RENT}\n"
    shown = page().css_first("#F1").text()
    assert "Test User · Dismissed The waiver was never signed." in shown
    assert "Signer · Kept It is signed." in shown
    assert "findings that a person has dismissed" in page().css_first("header").text()
    assert "Signed by" in Path("out/earlier/1/report.md").read_text()
    assert "nobody has signed" in launch("sign", "--check", "out", code=1).stderr
    assert signing.sign(table.folder).outcome == "no_findings"


def test_a_person_keeps_what_the_signer_struck(table):
    table.review.rulings["waiver"].decision = "strike"
    assert table.publish().outcome == "no_findings"
    rule(table.folder, "1", "keep", "The client relies on it.", None)
    report = json.loads(Path("out/report.json").read_text())
    assert (report["outcome"], report["claims"][0]["verdict"]) == ("findings", "challenged")


@pytest.mark.parametrize(
    ("finding", "reason", "message"), [("F2", "So.", "has F1 to F1"), ("F1", " ", "must say why")]
)
def test_a_ruling_needs_a_finding_and_a_reason(table, finding, reason, message):
    with pytest.raises(LaunchError, match=message):
        rule(table.folder, finding, "dismiss", reason, None)
