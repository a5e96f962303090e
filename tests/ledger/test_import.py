"""Import, on transcripts that grow, break and repeat."""

import json
import random
import shutil

import pytest

from benchmarks.transcripts import write_transcripts
from launcher.ledger.importing import import_transcripts
from launcher.ledger.store import Ledger
from launcher.repo.git import Repo
from tests.ledger.support import select, transcripts

EVERYTHING = "SELECT * FROM sessions ORDER BY id"
TIME = "2026-09-01T00:00:00.000Z"


def answer(id, output=10, content=(), model="claude-sonnet-5-6"):
    message = {"id": id, "model": model, "content": content, "usage": {"output_tokens": output}}
    return json.dumps({"type": "assistant", "timestamp": TIME, "message": message})


def calls(id, count):
    return answer(id, content=[{"type": "tool_use", "id": f"{id}-{n}"} for n in range(count)])


def prompt(text):
    return json.dumps({"type": "user", "timestamp": TIME, "message": {"content": text}})


@pytest.fixture
def transcript(home, repo):
    transcripts(home, repo.path).mkdir(parents=True)
    return transcripts(home, repo.path) / "session.jsonl"


def test_importing_files_as_they_grow_equals_importing_them_whole(home, repo, ledger):
    write_transcripts(home, repo.path, 2)
    found, whole, rng = Repo.find(repo.path), Ledger.open(None), random.Random(2)
    import_transcripts(whole, found)
    files = {path: path.read_bytes() for path in home.rglob("*.jsonl")}
    for share in sorted(rng.random() for _ in range(25)):
        for path, content in files.items():
            path.write_bytes(content[: int(len(content) * share)])
        assert import_transcripts(ledger, found).unreadable_lines == 0
    for path, content in files.items():
        path.write_bytes(content)
    import_transcripts(ledger, found)

    assert ledger.query(EVERYTHING) == whole.query(EVERYTHING)
    content = b"".join(files.values())
    marks = (b'"type":"tool_use"', b'"content":"<task-notification>')
    assert ledger.query("SELECT sum(calls), sum(wakeups) FROM sessions") == [tuple(map(content.count, marks))]
    assert import_transcripts(ledger, found).transcripts == 0


def test_cut_and_unknown_lines_are_skipped_and_counted(repo, transcript):
    lines = [
        "\ufeff" + answer("first"),
        answer("cut")[:60],
        "",
        "[1, 2]",
        "[" * 100_000,
        '{"type": "from-the-future", "data": {"message": ' + answer("nested copy") + "}}",
        answer("wrong type", output="many"),
        answer("error", model="<synthetic>"),
        answer("half an emoji", content=[{"type": "text", "text": "\ud83d"}]),
        answer("last"),
    ]
    transcript.write_bytes(b"\r\n".join([*map(str.encode, lines), b"\xff\0\0", b'{"type": "assis']))
    imported = json.loads(repo.launch("audit", "--import", "--json").stdout)["imported"]
    assert [row["id"] for row in select(repo, "SELECT id FROM requests ORDER BY id")] == [
        "first",
        "half an emoji",
        "last",
    ]
    assert imported["unreadable_lines"] == 5


def test_a_message_counts_once_with_its_final_usage(repo, transcript):
    others = [answer(f"other {n}", output=0) for n in range(50)]
    transcript.write_text("\n".join([answer("m", 1), answer("m", 70), *others, answer("m", 0)]))
    shutil.copy(transcript, transcript.with_name("copy.jsonl"))
    assert select(repo, "SELECT requests, output_tokens FROM sessions", "--import") == [
        {"requests": 51, "output_tokens": 70}
    ]


def test_a_rewritten_transcript_is_read_from_its_start(repo, transcript):
    transcript.write_text("\n".join(map(answer, "abc")))
    repo.launch("audit", "--import")
    transcript.write_text("\n".join(map(answer, "defga")))
    assert select(repo, "SELECT requests FROM sessions", "--import") == [{"requests": 7}]


def test_each_typed_prompt_gives_an_imported_manager_a_new_budget(repo, transcript):
    role = json.dumps({"type": "agent-setting", "agentSetting": "manager"})
    woken = prompt("<task-notification>")
    transcript.write_text(
        "\n".join([role, prompt("a"), calls("a", 90), woken, calls("b", 20), prompt("c"), calls("c", 50)])
    )
    assert select(repo, "SELECT calls, peak_calls, budgets, wakeups FROM sessions", "--import") == [
        {"calls": 160, "peak_calls": 110, "budgets": 2, "wakeups": 1}
    ]


def test_a_file_that_cannot_be_read_is_named_and_the_rest_are_imported(repo, transcript):
    transcript.with_name("gone.jsonl").symlink_to("nowhere")
    transcript.write_text(answer("m"))
    told = repo.launch("audit", "--import").stderr
    assert "1 new requests" in told
    assert "gone.jsonl: No such file" in told


def test_the_clients_config_folder_is_honoured(repo, transcript, home, monkeypatch):
    transcript.write_text(answer("m"))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str((home / ".claude").rename(home / "elsewhere")))
    assert select(repo, "SELECT id FROM sessions", "--import") == [{"id": "session"}]
