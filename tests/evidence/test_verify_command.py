import json
from pathlib import Path

import pytest

from benchmarks.quotes import write_quotes
from tests.support import launch

TRUE = '{"source": "lease.txt", "quote": "may sublet the flat"}\n'
FALSE = '{"source": "lease.txt", "quote": "The rent is 900 a month."}\n'


@pytest.fixture(autouse=True)
def lease(home):
    Path("sources").mkdir()
    Path("sources/lease.txt").write_text("The rent is 800 a month.\nHe may sublet the\nflat, except in May.")


def verify(quotes, *options, code, name="quotes.jsonl"):
    Path(name).write_bytes(quotes.encode() if isinstance(quotes, str) else quotes)
    return launch("verify", name, "--materials", "sources", *options, code=code)


def test_found_quotes_are_shown_in_their_sentences():
    result = verify(f"\n{TRUE}".replace("\n", "\r\n").encode("utf-16"), code=0)
    assert result.stdout == "ok, line 2: lease.txt, line 2\n    He may sublet the flat, except in May.\n"
    assert result.stderr == "1 of 1 quotes found.\n"


def test_output_is_utf8_in_any_locale(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    assert "押金应当退还" in verify(FALSE.replace("The rent", "押金应当退还"), "--json", code=1).stdout


def test_json_gives_a_line_for_each_quote():
    found, missed = map(json.loads, verify(TRUE + FALSE, "--json", code=1).stdout.splitlines())
    assert (found["ok"], found["place"], found["original"]) == (True, "line 2", "may sublet the\nflat")
    assert (missed["ok"], missed["reason"], missed["place"]) == (False, "not_found", None)
    assert missed["nearest"]["original"] == "The rent is 800 a month."


def test_the_list_of_quotes_is_no_source():
    assert "but in" not in verify(FALSE, name="sources/quotes.jsonl", code=1).stdout


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_control_characters_do_not_reach_the_terminal(options):
    quote = json.dumps({"source": "lease.txt", "quote": "wipe \x1b[2J \x9b \u202e \ud800 \u2028 it"})
    output = verify(quote, *options, code=1).stdout
    assert "wipe" in output and not set(output) & set("\x1b\x9b\u202e\u2028")


@pytest.mark.parametrize(
    ("quotes", "complaint"),
    [
        (TRUE + "{oops", "line 2 is not JSON"),
        ("[1]", "line 1 is not a JSON object"),
        ('{"source": "lease.txt"}', "`quote` is missing"),
        ("\n", "holds no quotes"),
    ],
)
def test_a_bad_list_is_refused_before_anything_is_checked(quotes, complaint):
    result = verify(quotes, code=2)
    assert complaint in result.stderr and not result.stdout


def test_a_missing_folder_is_bad_input():
    assert (
        "absent is not a folder" in launch("verify", "-", "--materials", "absent", stdin=TRUE, code=2).stderr
    )


def test_the_benchmarks_quotes_get_the_verdicts_that_it_expects(tmp_path):
    write_quotes(tmp_path, 0.1, 200)
    output = launch("verify", "quotes.jsonl", "--materials", "materials", "--json", code=1).stdout
    assert [json.loads(line)["ok"] for line in output.splitlines()] == [True, False] * 100
