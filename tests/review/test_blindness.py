import html
import json
import random
import string
import sys
import textwrap
from pathlib import Path

import pytest

from launcher.rehearsal.script import Call, Reply, steps
from launcher.review.stages.baseline import Baseline
from launcher.review.stages.checker import Checker
from tests.review.support import FILES, NOTE, Table, asked, cast, hand_over, review, sent, use, write

OWN = [
    "Advice to the board on the harbour warehouse",
    "We were asked whether the company can leave the warehouse before the spring season begins.",
    "In our view the break option was lost when the side agreement was signed last summer.",
    "The remaining exposure is therefore about three years of rent, less whatever a subtenant pays.",
    "We recommend opening talks with the landlord at once, before the market weakens further.",
    "Nothing in this note addresses the tax treatment of a surrender premium, which needs separate advice.",
]
WORK = "\n\n".join(OWN)
CLAUSES = "\n".join(
    f"Clause {n}: the tenant keeps bay {n * 7} clear and insured for {n * 913}." for n in range(40)
)
DEFINED = CLAUSES.replace("the tenant", "the “Tenant”")
STRAIGHT = CLAUSES.replace("the tenant", 'the "Tenant"')
SPACED = CLAUSES.replace("\n", "\n\n")
OTHER = "\n".join(f"Minute {n}: item {n * 31} was noted without any discussion." for n in range(200))
CHINESE = (
    "关于股东出资期限的法律意见\n\n我们认为，甲方应当在五年内缴足全部出资。"
    "乙方作为转让人不承担补充责任。建议尽快修改公司章程并办理变更登记。"
)


def reason(work, name, content):
    exclusion = Table({"memo.md": work, f"sources/{name}": content}).case.excluded.get(name)
    return exclusion and exclusion.reason


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("same.txt", WORK),
        ("saved.txt", b"\xef\xbb\xbf" + WORK.replace("\n", "\r\n").encode()),
        ("wide.txt", WORK.encode("utf-16")),
        ("shouted.txt", textwrap.fill(WORK.upper(), 37)),
        ("export.html", "".join(f"<p><b>{html.escape(line)}</b></p>" for line in OWN)),
        ("sent.eml", f"From: a@example.com\nSubject: Note\n\nSee below.\n\n{WORK}\n"),
        ("bundle.txt", f"{OTHER}\n{WORK}\n{OTHER}"),
        ("edited.txt", WORK.replace("three", "four").replace("at once", "soon").replace("lost", "kept")),
        ("retitled.txt", "\n".join(["First thoughts", *OWN[1:]])),
        ("shorter.txt", "\n".join(OWN[:5])),
        ("old/Memo v2 (1).txt", "\n".join(OWN[2:]) + OTHER),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "bytes",
)
def test_a_copy_export_or_draft_is_kept_from_every_role(name, content):
    assert reason(WORK, name, content) == "copy"


def test_a_wrapped_chinese_draft_is_a_copy():
    assert reason(CHINESE, "材料.txt", textwrap.fill(CHINESE.replace("五年", "三年"), 11)) == "copy"


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("conclusion.txt", OWN[2], "overlap"),
        ("memo_final.pdf", b"a scan", "name"),
        ("memo草稿.txt", "Quite other words, from a first attempt.", "name"),
        (".memo.md.swp", b"\0\1", "name"),
        ("index.txt", "Our advice is in MEMO.md.", "name"),
        ("CLAUDE.md", "We always side with the tenant.", "instructions"),
    ],
)
def test_a_doubtful_file_is_kept_from_the_baseline_and_stays_a_source(name, content, why):
    case = Table({"memo.md": WORK, f"sources/{name}": content}).case
    assert case.excluded[name].reason == why
    assert name in case.materials.names
    assert name not in case.blind.names


@pytest.mark.parametrize(
    ("work", "source"),
    [
        (f"{WORK}\n\n{textwrap.indent(CLAUSES, '> ')}", CLAUSES),
        (f"{OWN[1]} The lease reads: “{CLAUSES}”", CLAUSES),
        (f'{OWN[1]} The lease reads: "{CLAUSES}"', CLAUSES),
        (f"{WORK}\n\n{CLAUSES}", f"{OTHER}\n{CLAUSES}"),
        (f"{OWN[0]}\n\nThe lease provides:\n\n{CLAUSES}\n\n{OWN[2]}", CLAUSES),
        (
            f"{CHINESE}合同约定：“{'买方应于验收合格后三十日内支付全部价款。' * 9}”",
            "买方应于验收合格后三十日内支付全部价款。" * 9,
        ),
        (f"{OWN[1]} It has “{DEFINED}”", DEFINED),
        (f'{OWN[1]} It has "{STRAIGHT}"', STRAIGHT),
        (f"{OWN[0]}\n\nIt reads as follows:\n\n{SPACED}\n\n{OWN[2]}", SPACED),
        (f"{OWN[0]}\n\nThe letter states: {CLAUSES[:200]}\n\n{OWN[2]}", CLAUSES[:200]),
    ],
    ids=[
        "block quote",
        "curly",
        "straight",
        "unmarked part",
        "introduced",
        "chinese",
        "nested",
        "nested straight",
        "paragraphs",
        "short",
    ],
)
def test_a_source_that_the_work_quotes_at_length_reaches_the_baseline(work, source):
    assert reason(work, "memorandum-of-lease.txt", source) is None


@pytest.mark.parametrize(
    "work", [f"{WORK}\n\n{CLAUSES}", f"{OWN[0]}\n\n{OWN[2]}\n\n{CLAUSES}", CLAUSES[:61]], ids=len
)
def test_a_source_that_is_copied_out_without_quotation_marks_stays_a_source(work):
    assert reason(work, "deed.txt", CLAUSES) in (None, "overlap")


@pytest.mark.parametrize(
    ("work", "source"),
    [
        (f"Advice\n\n{CLAUSES}\n\nIt is void.", f"{OTHER}\n{CLAUSES}\n{OTHER}"),
        (f"Advice\n\n{CLAUSES}\n\nIt is void.", f"{OWN[3]}\n{CLAUSES}"),
        (f"{CLAUSES}\n\n{OWN[2]}", f"{OTHER}\n{CLAUSES}\n{OTHER}"),
    ],
    ids=len,
)
def test_a_work_that_is_nearly_all_a_clause_of_its_source_does_not_lose_the_source(work, source):
    table = Table({"memo.md": work, "sources/deed.txt": source})
    assert "deed.txt" not in table.case.blind.names
    assert "no evidence if it is a draft" in table.seat(Checker).use("read", sources=["deed.txt"])


def test_a_draft_is_not_taken_for_a_block_quote_that_runs_to_the_end():
    assert reason(f"The partner wrote:\n\n{WORK}", "notes.txt", WORK) == "copy"


def test_a_draft_with_every_fifth_word_changed_is_still_kept_from_the_baseline():
    chance = random.Random(6)
    words = ["".join(chance.choices(string.ascii_lowercase, k=5)) for _ in range(1000)]
    draft = ["other" if chance.random() < 0.2 else word for word in words]
    assert reason(" ".join(words), "first.txt", " ".join(draft[10:])) == "overlap"


@pytest.mark.parametrize(
    ("work", "name", "kept"),
    [
        ("tenant-is-liable-v2.md", "Comments on Tenant is liable.txt", True),
        ("股东不承担责任.md", "股东不承担责任-批注.txt", True),
        ("acme-lease-final.md", "acme-lease-amendment.txt", False),
    ],
)
def test_a_name_that_states_the_conclusion_reaches_the_baseline_in_no_other_name(work, name, kept):
    case = Table({work: WORK, f"sources/{name}": OTHER}, work=work).case
    assert (name in case.materials.names, name not in case.blind.names) == (True, kept)


def test_a_link_to_the_work_is_the_work():
    write(FILES)
    Path("sources/soft.txt").symlink_to("../memo.md")
    Path("sources/hard.txt").hardlink_to("memo.md")
    assert Table().case.materials.names == ("lease.txt", "letter.txt")


def test_to_the_baseline_an_excluded_file_is_like_one_that_never_was():
    def answers(files):
        baseline = Table({"memo.md": WORK} | files).seat(Baseline)
        near = [{"source": name, "quote": OWN[2][:-5] + "winter."} for name in ("lease.txt", "notes.txt")]
        exact = [{"source": "lease.txt", "quote": OWN[2]}, {"source": "NOTES.TXT", "quote": OWN[2]}]
        return [
            baseline.stage.brief(),
            baseline.use("list_materials"),
            baseline.use("read", sources=["notes.txt"]),
            baseline.use("search", query="break option"),
            baseline.use("search", query="the", source="part.txt"),
            baseline.stage.owed(),
            baseline.hand_over(notes=[NOTE | {"evidence": near + exact}]),
        ]

    assert answers({}) == answers(
        {"sources/notes.txt": WORK, "sources/part.txt": OWN[2], "sources/memo.doc": "x"}
    )


@pytest.mark.parametrize("engine", ["client", "api"])
def test_nothing_of_the_work_or_the_users_set_up_reaches_the_baseline(api, repo, home, monkeypatch, engine):
    work = f"{WORK}\n\nCANARY-text\n"
    hook = {"hooks": [{"type": "command", "command": "echo CANARY-hook"}]}
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("law_server.py"))]}
    set_up = {
        "CLAUDE.md": "CANARY-instructions @CANARY-name.md",
        ".claude/settings.json": json.dumps({"hooks": {"SessionStart": [hook], "UserPromptSubmit": [hook]}}),
    }
    monkeypatch.chdir(home)
    write(set_up | {".claude/CLAUDE.md": "CANARY-user", ".claude/rules/a.md": "CANARY-rule"})
    write({".claude.json": json.dumps({"mcpServers": {"CANARY-server": server}})})
    monkeypatch.chdir(repo.path)
    files = {
        "CANARY-name.md": work,
        "export.html": f"<pre>{work}</pre>",
        "lease.txt": FILES["sources/lease.txt"],
    }
    repo.commit(set_up | files | {".mcp.json": json.dumps({"mcpServers": {"law": server}})}, "CANARY-commit")
    repo.git("switch", "-c", "CANARY-branch")
    (repo.path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(repo.path / "tmp"))  # so that even the room is in the repository
    prying = Reply(
        calls=(
            Call("Read", {"file_path": str(repo.path / "export.html")}),
            Call("Bash", {"command": "git log -p"}),
            Call("mcp__launch__read_work", {}),
            Call("mcp__launch__read_handoff", {"handoff": "claims"}),
            Call("mcp__launch__read", {"sources": ["export.html"]}),
            Call("mcp__launch__read", {"sources": [".git/COMMIT_EDITMSG"]}),
            Call("mcp__launch__search", {"query": "ANARY"}),
            Call("mcp__launch__list_materials", {}),
        )
    )
    reader = steps(use("read_work"), Reply("Stop here.", status=400))
    api.script = cast(baseline=steps(prying, hand_over(notes=[NOTE]), "Done."), checker=reader)

    report = review(work="CANARY-name.md", materials=".", engine=engine, code=3)
    assert "CANARY" not in sent(api, "baseline")
    assert "CANARY-text" in sent(api, "checker")
    tools = {name.removeprefix("mcp__launch__") for name in asked(api, "baseline")[0].tools}
    assert tools - {"DeferredToolPlaceholder"} == {
        "list_materials",
        "read",
        "search",
        "read_handoff",
        "hand_over",
    }
    assert report["excluded"]["CANARY-name.md"] == {"reason": "work"}
    assert report["excluded"]["export.html"] == {"reason": "copy"}

    # The next draft finds the first one's review among its materials, and a baseline of its own to pay for.
    repo.write({"CANARY-name.md": f"Quite another opening.\n\n{work}", "new.txt": "A new fact."})
    api.requests.clear()
    report = review(work="CANARY-name.md", materials=".", engine=engine, code=3)
    assert asked(api, "baseline")
    assert "CANARY" not in sent(api, "baseline")
    assert report["excluded"]["CANARY-name-review/report.html"] == {"reason": "review"}
