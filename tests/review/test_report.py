import json
import re
import shutil
from pathlib import Path

import pytest
from selectolax.lexbor import LexborHTMLParser

from launcher.errors import LaunchError
from launcher.review import signing
from launcher.review.folder import Folder
from launcher.review.report.render import in_brief
from launcher.review.stages.adversary import Adversary
from launcher.review.stages.checker import Checker
from launcher.review.stages.signer import Signer
from tests.review.support import ANSWERS, CLAIMS, FILES, RENT, TERM, Table, challenge, claim, write

HOSTILE = '<script>alert(1)</script><img src=x onerror="alert(2)"> ![a](http://example.com/a) {{ 7*7 }}'


def published(table):
    table.finish()
    return signing.publish(table.folder, table.case, table.review)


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
    published(table)
    return table


def test_the_page_has_findings_first_with_both_sides_and_each_claim_opens_its_evidence(table):
    assert [each.text() for each in page().css("h2")][:2] == ["Findings", "The work"]
    sides = page().css_first("article").css(".side h4")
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
    published(table)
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
        findings=[challenge(what=said, why=said, fix=said, evidence=evidence)], summary=said
    )
    report = published(table)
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
    published(table)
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
    published(table)
    with pytest.raises(signing.Refused) as refused:
        signing.sign(table.folder)
    assert refused.value.args == (
        "claim `term` is not in the work",
        "a quote of `waiver` is not in letter.txt",
    )


def test_a_work_that_was_named_by_a_link_can_be_signed():
    Path("latest.txt").symlink_to("memo.md")
    table = Table(work="latest.txt")
    published(table)
    assert signing.sign(table.folder).outcome == "incomplete"


def test_signing_needs_a_git_identity(table, home):
    (home / ".gitconfig").unlink()
    with pytest.raises(LaunchError, match=r"user\.name"):
        signing.sign(table.folder)


def test_a_folder_in_a_later_format_is_refused_and_left_alone(table):
    later = json.dumps(json.loads(Path("out/state.json").read_text()) | {"format": 2})
    write({"out/state.json": later})
    with pytest.raises(LaunchError, match="not in format 1"):
        table.folder.begin(table.case, "rules", fresh=False)
    assert Path("out/state.json").read_text() == later
