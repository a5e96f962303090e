"""What the check takes for a script that goes around the protocol, and for an import of it."""

import pytest

from launcher.guard.instructions import imports_of
from launcher.guard.scripts import own_prompts


@pytest.mark.parametrize(
    ("path", "script", "cause"),
    [
        ("bin/ask", 'set -e\nclaude \\\n  --append-system-prompt "x"', "bin/ask:3: this script starts"),
        ("bin/ask", "$CLAUDE_BIN --system-prompt-file x", "(`--system-prompt-file`)"),
        ("bin/run-manager.sh", 'exec claude "$@"', "Run `launch manager"),
        ("bin/ask", 'claude --append-system-prompt "use launch manager"', "a prompt of its own"),
        ("bin/manager", 'launch manager --append-system-prompt "ask claude"', None),
        ("bin/ask", "# claude --system-prompt x", None),
        ("bin/ask", "llm --system-prompt x", None),
        ("bin/managers", "claude", None),
    ],
)
def test_a_script_is_refused_only_if_it_goes_around_launch(path, script, cause):
    problems = list(map(str, own_prompts({path: script})))
    assert [cause in problem for problem in problems] == ([True] if cause else [])


@pytest.mark.parametrize(
    ("path", "text", "places"),
    [
        ("CLAUDE.md", "Hello.\nSee @protocol/dispatch.md.", ["CLAUDE.md:2"]),
        ("docs/CLAUDE.md", "@../protocol/dispatch.md", ["docs/CLAUDE.md:1"]),
        ("docs/CLAUDE.md", "@protocol/dispatch.md", []),
        ("CLAUDE.md", "` @protocol/dispatch.md` and\n```\n@protocol/dispatch.md\n```", []),
        ("CLAUDE.md", "me@protocol/dispatch.md", []),
    ],
)
def test_an_import_counts_outside_code_and_from_its_own_folder(path, text, places):
    problems = imports_of("protocol/dispatch.md", {path: text})
    assert [str(problem).partition(": ")[0] for problem in problems] == places
