import asyncio
import json
import random
import sys
import threading
from base64 import b64encode
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import tomli_w

from launcher.errors import LaunchError
from launcher.evidence import Materials
from launcher.rehearsal.script import steps
from launcher.review import signing
from launcher.review.authorities.entries import (
    Unreachable,
    cites_article,
    names_title,
    same_article,
    same_title,
    says_repealed,
)
from launcher.review.authorities.lookups import Lookups
from launcher.review.authorities.server import connected
from launcher.review.authorities.statutes import Statutes
from launcher.review.records import Part
from launcher.review.stages.adversary import Adversary
from launcher.review.stages.baseline import Baseline
from launcher.review.stages.checker import Checker
from launcher.review.stages.signer import Signer
from tests.review import law_server
from tests.review.support import (
    FILES,
    READ,
    Table,
    asked,
    cast,
    challenge,
    claim,
    hand_over,
    review,
    use,
    write,
)
from tests.support import launch

CITES = "依据《商铺法》第47条，押金应当在十四日内退还。"
LAWS = {
    "memo.md": CITES,
    "laws/old.md": "# 中华人民共和国商铺法\n\n2018年10月26日 通过\n\n第四十七条 押金应当在三十日内退还。\n",
    "laws/new.md": "# 中华人民共和国商铺法\n\n2023年12月29日 修订\n\n第四十七条 押金应当在十四日内退还。\n\n"
    "## 第二章 附则\n\n第四十八条 当事人另有约定的除外。\n",
    "laws/guide.md": "# 商铺法操作指引\n\n第四十七条 押金应当在十四日内全额退还，不得扣除。\n",
}
SERVER = {
    "command": [sys.executable, law_server.__file__],
    "search": {"tool": "find", "arguments": {"q": "{query}"}},
    "fields": {"title": "doc.name", "article": "no", "text": "body", "status": "state", "version": "as_of"},
    "repealed": ["9"],
}


def citing(quote, source="商铺法", article="第四十七条", status="supported"):
    return claim(
        quote=CITES, status=status, evidence=[{"source": source, "article": article, "quote": quote}]
    )


@pytest.fixture
def table():
    return Table(LAWS, authorities="laws")


@pytest.fixture
def checker(table):
    checker = table.seat(Checker)
    checker.use("look_up", citation="《商铺法》第47条", title="商铺法", article="第四十七条")
    return checker


def test_an_entrys_version_and_status_travel_with_its_quote(table, checker):
    checker.hand_over(claims=[citing("押金应当在十四日内退还")])
    entry = table.review.claims["rent"].evidence[0].entry
    assert (entry.text, entry.version, entry.repealed) == ("押金应当在十四日内退还。", "2023-12-29", False)


def test_a_superseded_article_shows_that_a_claim_is_outdated_but_cannot_support_it(table, checker):
    for status in ("supported", "partly_supported"):
        assert "not in force" in checker.hand_over(claims=[citing("押金应当在三十日内退还", status=status)])
    checker.hand_over(claims=[citing("押金应当在三十日内退还", status="outdated")])
    assert table.review.claims["rent"].evidence[0].entry.status == "superseded"


@pytest.mark.parametrize(
    ("item", "reason"),
    [
        (citing("全额退还，不得扣除"), "stand in another entry: 商铺法操作指引"),
        (citing("全额退还，不得扣除", source="商铺法操作指引"), "the work does not cite 商铺法操作指引"),
        (citing("押金应当在十四日内退还", article="48"), "must lie in one entry"),
        (citing("当事人另有约定的除外", article="48"), "no look-up returned that article"),
    ],
)
def test_title_article_and_text_must_lie_in_one_returned_entry(table, checker, item, reason):
    table.seat(Adversary).use("look_up", omission="扣除", query="不得扣除")
    assert reason in checker.hand_over(claims=[item])
    assert table.review.claims == {}


@pytest.mark.parametrize(
    "asking",
    [
        {"citation": "《商铺法》第48条", "title": "商铺法", "article": "48"},
        {"citation": "《商铺法》第47条", "title": "商铺法", "article": "48"},
        {"citation": "《商铺法》第47条", "title": "商铺法操作指引", "article": "47"},
    ],
)
def test_the_checker_may_look_up_only_what_the_work_cites(table, asking):
    assert "only what the work cites" in table.seat(Checker).use("look_up", **asking)
    assert table.review.lookups == []


@pytest.mark.parametrize(
    ("citation", "cited"),
    [
        ("《商铺法》第47条第二款，五年内", {47}),
        ("第四十七、四十八条及第12条", {12, 47, 48}),
        ("第四十七至第四十八条", {47, 48}),
        ("Articles 5, 12 and 47 give 48 days", {5, 12, 47}),
        ("ss. 12(2) and 47-48", {12, 47, 48}),
        ("s12 and § 5", {5, 12}),
        ("Articles 12 to 15, within 20 to 25 days", {12, 13, 14, 15}),
        ("第四十五条至第四十八条", {45, 46, 47, 48}),
        ("§§ 5–7", {5, 6, 7}),
        ("5 U.S.C. 47", {47}),
        ("it costs 47 dollars, and it's 12 years old", set()),
    ],
)
def test_only_a_number_that_is_cited_as_an_article_can_be_looked_up(citation, cited):
    assert {number for number in range(1, 50) if cites_article(citation, str(number))} == cited


def test_a_law_that_is_cited_without_an_article_is_searched_for_the_works_words():
    table = Table(LAWS | {"memo.md": "依据《商铺法》，另有约定时不适用。"}, authorities="laws")
    table.seat(Checker).use("look_up", citation="依据《商铺法》，另有约定时不适用", title="商铺法")
    entries = table.review.lookups[0].entries
    assert entries[0].article == "第四十八条"
    assert {each.title for each in entries} == {"中华人民共和国商铺法"}


def test_a_chinese_query_needs_no_spaces_and_an_unknown_title_gets_the_nearest(table):
    adversary = table.seat(Adversary)
    assert "第四十八条" in adversary.use("look_up", omission="例外", query="当事人约定除外").splitlines()[0]
    answer = adversary.use("look_up", omission="例外", title="新商铺法", article="47")
    assert "The nearest are: 中华人民共和国商铺法" in answer


@pytest.mark.parametrize(
    "line", ["失效日期：2024-07-01", "本法已于2024年7月1日废止", "Downloaded 3 May 2025"]
)
def test_the_day_that_an_old_version_lapsed_or_was_saved_does_not_make_it_the_newest(line):
    old = LAWS["laws/old.md"].replace("通过", f"通过\n\n{line}")
    table = Table(LAWS | {"laws/old.md": old}, authorities="laws")
    entries = asyncio.run(table.authorities.article("商铺法", "47"))
    assert {each.version: each.repealed for each in entries} == {"2018-10-26": True, "2023-12-29": False}


def test_the_headings_after_an_article_are_no_part_of_it():
    law = "# 商铺法\n\n第一条 押金应当退还。\n\u200b\n## 第二章 附则\n\n第一节 其他\n\u200b\n第二条 完。"
    table = Table({"laws/a.md": law}, authorities="laws")
    assert [each.text for each in table.authorities.entries] == ["押金应当退还。", "完。"]


def test_signing_holds_a_quote_against_the_statute_and_not_only_its_record(table, checker):
    lookup = table.review.lookups[0]
    lookup.entries = [each.model_copy(update={"text": "押金一律不予退还。"}) for each in lookup.entries]
    assert "Accepted: 1" in checker.hand_over(claims=[citing("押金一律不予退还")])
    table.publish()
    with pytest.raises(signing.Refused, match="is not in 中华人民共和国商铺法"):
        signing.sign(table.folder)


def test_the_adversary_must_say_what_it_attacks_and_the_signer_can_cite_what_it_fetched(table):
    adversary = table.seat(Adversary)
    for purpose in ({}, {"omission": " "}, {"claim": "nobody"}):
        assert "Give the id" in adversary.use("look_up", query="另有约定", **purpose)
    assert "第四十八条" in adversary.use("look_up", query="另有约定", omission="例外")
    assert [(each.role, each.purpose) for each in table.review.lookups] == [("adversary", "例外")]
    evidence = [{"source": "《商铺法》", "article": "48", "quote": "当事人另有约定的除外"}]
    assert "Accepted: 1" in table.seat(Signer).hand_over(findings=[challenge(evidence=evidence)])


def test_neither_the_baseline_nor_the_signer_can_look_anything_up(table):
    assert not [
        tool for kind in (Baseline, Signer) for tool in table.seat(kind).stage.tools if "look" in tool.name
    ]


def test_a_copy_of_the_work_is_no_authority_and_is_listed():
    table = Table(LAWS | {"laws/stray.txt": CITES}, authorities="laws")
    assert "stray.txt" not in table.case.statutes.names
    assert list(table.finish().excluded) == ["(authorities) stray.txt"]


def test_statutes_inside_the_materials_are_no_materials():
    table = Table({"sources/laws/old.md": LAWS["laws/old.md"]}, authorities="sources/laws")
    assert table.case.materials.names == ("lease.txt", "letter.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_statute_reads_the_same_however_it_was_saved(encoding, newline):
    law = (
        "---\ntitle: The Leases Act 1999\nSTATUS: Repealed\n---\n\n## Section\xa04\n\nNotice is needed "
        "where\nSection 5 applies.\n\n**Section 5.** Rent is due.\n"
    )
    table = Table({"laws/a.md": law.replace("\n", newline).encode(encoding)}, authorities="laws")
    [entry] = asyncio.run(table.authorities.article("Leases Act", "s 4(2)"))
    assert " ".join(entry.text.split()) == "Notice is needed where Section 5 applies."
    assert (entry.title, entry.status, entry.repealed) == ("The Leases Act 1999", "Repealed", True)
    assert [each.text for each in asyncio.run(table.authorities.article("Leases Act", "5"))] == [
        "Rent is due."
    ]


def test_articles_are_compared_by_number_in_any_numerals():
    def chinese(number):
        digits = zip(f"{number:04}", ("千", "百", "十", ""), strict=True)
        text = "".join("零一二三四五六七八九"[int(d)] + unit * (d != "0") for d, unit in digits)
        return text.strip("零").replace("零零", "零")

    for number in random.Random(6).sample(range(1, 2000), 300):
        assert same_article(f"Art. {number}", f"第{chinese(number)}条")
        assert not same_article(str(number + 1), f"第{chinese(number)}条")
        assert not same_article(str(number), f"第{chinese(number)}条之一")
    assert same_article("12", "第十二条")
    assert not same_article("12", "Section 12A")


def test_titles_and_statuses_are_read_narrowly():
    assert same_title("公司法", "中华人民共和国公司法（2018修正）")
    assert not same_title("公司法", "公司法（2024年操作指引）")
    assert not same_title("Companies Act 1985", "Companies Act 2006")
    assert names_title("It is void (Companies Act 2006, s 12).", "The Companies Act 2006")
    assert all(map(says_repealed, ["已废止", "已被修改", "尚未生效", "no longer in force"]))
    assert not any(map(says_repealed, ["现行有效", "in force", ""]))


def test_a_trusted_server_is_asked_by_the_launcher_and_its_guide_does_not_pass_as_the_law(api):
    cites = "Article 15 of the Leases Act allows no deduction."
    write(FILES | {"memo.md": cites, "launch.toml": tomli_w.dumps({"authorities": SERVER})})
    law = {"source": "Leases Act", "article": "15"}
    checker = steps(
        use("look_up", citation="Article 15 of the Leases Act", title="Leases Act", article="15"),
        hand_over(claims=[claim(quote=cites, evidence=[law | {"quote": "No deduction is allowed."}])]),
        hand_over(claims=[claim("rent", cites, "partly_supported", [law | {"quote": law_server.RULE}])]),
        "Done.",
    )
    api.script = cast(checker=checker, adversary=steps(READ, "Done."))
    launch("trust")
    report = review(code=1)
    assert "Guide to the Leases Act" in asked(api, "checker")[2].results[0]
    assert report["claims"][0]["evidence"][0]["entry"]["version"] == "2022"
    assert [entry["repealed"] for entry in report["lookups"][0]["entries"]] == [False, False, True]


def search(query, **settings):
    async def ask():
        async with connected(SERVER | settings, Path.cwd()) as server:
            return await server.search(query)

    return asyncio.run(ask())


@pytest.mark.parametrize(
    ("query", "settings", "message"),
    [
        ("x", {"command": ["no-such-program"]}, "did not start.*no-such-program"),
        ("x", {"command": [sys.executable, "-c", "exit('No licence.')"]}, "(?s)did not start.*No licence"),
        ("x", {"search": {"tool": "seek", "arguments": {}}}, "has no `seek`, only about, find"),
        ("x", {"feilds": {}}, "feilds"),
        ("x", {"env": ["LAW_KEY"]}, "LAW_KEY is not set"),
        ("x", {"fields": {"text": "content"}}, "no entry could be read in the server's answer: Found 3"),
        ("crash", {}, "the server failed"),
    ],
)
def test_a_broken_server_or_setting_is_named(query, settings, message):
    with pytest.raises(LaunchError, match=message):
        search(query, **settings)


def test_a_server_gets_only_the_variables_that_are_named(monkeypatch):
    monkeypatch.setenv("LAW_KEY", "k")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "k")
    with pytest.raises(LaunchError, match="LAW_KEY") as error:
        search("environment", env=["LAW_KEY"])
    assert "ANTHROPIC" not in str(error.value)


def test_a_server_can_be_reached_over_http_with_a_token(monkeypatch):
    tokens = set()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            tokens.add(self.headers["Authorization"])
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200 if "id" in request else 202)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(law_server.respond(request).encode() if "id" in request else b"")

    monkeypatch.setenv("LAW_KEY", "secret")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.02,), daemon=True).start()
        entries = search("x", command=[], url=f"http://127.0.0.1:{http.server_port}/mcp", token_env="LAW_KEY")
        http.shutdown()
    assert (len(entries), tokens) == (3, {"Bearer secret"})


def test_a_look_up_that_the_server_never_answered_leaves_the_review_incomplete():
    table = Table()

    async def ask():
        async with connected(SERVER, Path.cwd()) as server:
            lookups = Lookups(server, table.review, table.case.work, Part())
            await lookups.for_adversary.call({"omission": "an exception", "query": "crash"})

    asyncio.run(ask())
    assert "lookup" in [gap.kind for gap in table.finish().gaps]


def said(text):
    return {"content": [{"type": "text", "text": text}]}


def answered(*results, **settings):
    """What the launcher makes of each of these results: its entries, or its error."""

    async def ask(server, result):
        try:
            return [(each.title, each.text) for each in await server.search(json.dumps(result))]
        except Unreachable as error:
            return str(error)

    async def ask_all():
        async with connected(SERVER | {"fields": {}} | settings, Path.cwd()) as server:
            return [await ask(server, result) for result in results]

    return asyncio.run(ask_all())


def test_an_entry_is_found_in_every_shape_of_answer():
    entry = {"title": "Leases Act", "text": law_server.RULE}
    as_json = json.dumps(entry)
    shapes = [
        {"structuredContent": {"status": "ok", "results": [entry]}} | said("One result."),
        {
            "structuredContent": {
                "title": "Leases Act",
                "articles": [{"article": 15, "text": law_server.RULE}],
            }
        },
        said(f'{{"total": 1}}\n{as_json}\n'),
        {"content": [{"type": "resource", "resource": {"uri": "law://15", "text": as_json}}]},
        {
            "content": [
                {
                    "type": "resource",
                    "resource": {"uri": "law://15", "blob": b64encode(as_json.encode()).decode()},
                }
            ]
        },
        {"content": [{"type": "resource_link", "uri": "law://15", "name": "Leases Act"}]},
    ]
    assert answered(*shapes) == [[("Leases Act", law_server.RULE)]] * len(shapes)


def test_only_an_answer_that_says_none_means_that_there_is_no_entry():
    none = [{}, said("[]"), said('{"total": 0, "rows": []}'), said("No results found."), said("未找到该条")]
    none.append(said("Article 99 does not exist") | {"isError": True})
    assert answered(*none, not_found=["does not exist"]) == [[]] * len(none)
    failures = [
        said("Rate limit exceeded") | {"isError": True},
        said("Rate limit exceeded"),
        said('{"error": "Rate limit exceeded", "rows": []}'),
        {"structuredContent": {"rows": [{"note": "Rate limit exceeded"}]}},
    ]
    assert all("Rate limit exceeded" in answer for answer in answered(*failures))


@pytest.mark.parametrize(
    ("as_of", "in_force"),
    [
        (None, ["2023-12-29"]),
        (date(2024, 3, 1), ["2018-10-26"]),
        (date(2024, 7, 1), ["2023-12-29"]),
        (date(2017, 1, 1), []),
    ],
)
@pytest.mark.parametrize("status", ["", "时效性：已废止"])
def test_the_version_that_had_taken_effect_on_the_day_governs(as_of, in_force, status):
    old = LAWS["laws/old.md"].replace("通过", f"通过\n\n{status}")
    write(
        {"laws/old.md": old, "laws/new.md": LAWS["laws/new.md"] + "\n第四十九条 本法自2024年7月1日起施行。"}
    )
    entries = asyncio.run(Statutes(Materials(Path("laws")), as_of).article("商铺法", "47"))
    assert [each.version for each in entries if not each.repealed] == in_force


@pytest.mark.parametrize(
    "line", ["Status: repealed on 1 July 2022", "Expires: 1 July 2022", "失效日期：2022年7月1日"]
)
def test_a_law_that_was_repealed_outright_governs_until_the_day_that_it_states(line):
    write({"laws/a.md": f"# Leases Act\n\nVersion: 2016\n{line}\n\nArticle 1. Pay."})
    statutes = [Statutes(Materials(Path("laws")), day) for day in (date(2022, 6, 1), date(2022, 7, 1), None)]
    assert [each.entries[0].repealed for each in statutes] == [False, True, True]


def test_a_law_does_not_expire_with_the_one_that_it_repealed():
    write({"laws/a.md": "# Leases Act\n\nIt repealed the Rents Act on 1 July 2022.\n\nArticle 1. Pay."})
    assert not Statutes(Materials(Path("laws"))).entries[0].repealed


@pytest.mark.parametrize(
    ("short", "title", "law"),
    [
        ("民诉法", "中华人民共和国民事诉讼法", "第十二条 A deposit must be returned."),
        ("GDPR", "Regulation (EU) 2016/679", "Article 12. A deposit must be returned."),
        ("Ash v Birch", "Ash v Birch [2020] UKSC 1", "A deposit must be returned."),
    ],
)
def test_a_role_names_the_entry_that_a_short_title_means_and_the_report_says_so(short, title, law):
    work = f"Under {short}, Article 12, the deposit comes back."
    table = Table({"memo.md": work, "laws/a.md": f"# {title}\n\n{law}"}, authorities="laws")
    checker, asking = table.seat(Checker), {"citation": work, "article": "12"}
    assert f"The nearest are: {title}" in checker.use("look_up", title=short, **asking)
    assert "give that as `cited_as`" in checker.use("look_up", title=title, **asking)
    assert "A deposit must" in checker.use("look_up", title=title, cited_as=short, **asking)
    article = "12" if law[0] != "A" or law.startswith("Article") else ""
    evidence = [{"source": short, "article": article, "quote": "A deposit must be returned."}]
    assert "Accepted: 1" in checker.hand_over(claims=[claim(quote=work, evidence=evidence)])
    proof = table.publish().claims[0].evidence[0]
    assert (proof.source, proof.cited_as) == (title, short)
    assert f"taken by a role to be the work's “{short}”" in Path("out/report.md").read_text()


def test_the_title_of_one_authority_cannot_be_said_to_mean_another(table):
    asking = {"citation": "《商铺法》第47条", "title": "商铺法操作指引", "article": "47"}
    assert "cannot mean another" in table.seat(Checker).use("look_up", cited_as="商铺法", **asking)
    assert "must be words of the work" in table.seat(Checker).use("look_up", cited_as="指引", **asking)


def test_a_range_of_articles_is_fetched_at_once_if_the_work_cites_all_of_it():
    work = "依据《商铺法》第四十六条至第四十八条，押金应当退还。"
    table = Table(LAWS | {"memo.md": work}, authorities="laws")
    checker = table.seat(Checker)
    assert "cites no article" in checker.use("look_up", citation=work, title="商铺法", article="46-49")
    checker.use("look_up", citation=work, title="商铺法", article="46-48")
    assert {each.article for each in table.review.entries} == {"第四十七条", "第四十八条"}


def test_a_correct_statement_of_former_law_is_supported_and_marked(table, checker):
    checker.hand_over(claims=[citing("押金应当在三十日内退还") | {"former_law": True}])
    assert table.publish().claims[0].status == "supported"
    assert "所述为旧法" in Path("out/report.html").read_text()
