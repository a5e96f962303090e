"""From the user's rules to paths, and from paths to a policy."""

import random
import re
from pathlib import Path

import pytest

from launcher.client.deny_rules import DenyRules
from launcher.client.user_settings import user_settings
from launcher.sandbox import seatbelt
from launcher.sandbox.view import Mode, View
from tests.sandbox.conftest import write

FILES = (
    "w/.env",
    "w/.env.example",
    "w/a/.env",
    "w/a/b/key.pem",
    "w/[id]/page",
    "w/node_modules/x/key.pem",
    "home/notes/day",
)


@pytest.mark.parametrize(
    ("pattern", "named"),
    [
        (".env", {"w/.env", "w/a/.env"}),
        ("./.env", {"w/.env", "w/a/.env"}),
        ("/.env", {"w/.env"}),
        ("a/*", {"w/a/.env", "w/a/b"}),
        ("b/**", {"w/a/b"}),
        ("b/", {"w/a/b"}),
        ("*.pem", {"w/a/b/key.pem"}),
        ("/a/**/**.pem", {"w/a/b/key.pem"}),
        (r"\[id\]/page", {"w/[id]/page"}),
        (r"/\[id\]/page", {"w/[id]/page"}),
        ("~/notes/**", {"home/notes"}),
        ("~/checkout/a/b/**", {"w/a/b"}),
        ("~/*/a/.env", {"w/a/.env"}),
        ("~/**/checkout/.env", {"w/.env"}),
        ("~/other*/.env", set()),
        ("~/**/.env", {"w/.env", "w/a/.env"}),
        ("//**/day", {"home/notes/day"}),
        ("absent", set()),
        ("./.env*", {"w/.env", "w/a/.env"}),
        ("../notes/**", {"home/notes"}),
        ("../**", {"home"}),
        ("../checkout/a/b", {"w/a/b"}),
    ],
)
def test_a_deny_rule_names_the_same_files_in_a_worktree(home, tmp_path, pattern, named):
    for name in FILES:
        write(tmp_path / name, "")
    checkout = home / "checkout"
    write(checkout / ".claude/settings.json", {"permissions": {"deny": [f"Read({pattern})"]}})
    rules = DenyRules.of(user_settings(checkout), checkout)
    paths = [*rules.in_the_worktree("Read", tmp_path / "w"), *rules.elsewhere("Read", [home / "notes"])]
    assert {str(path.relative_to(tmp_path)) for path in paths} == named


def test_shortening_a_policy_changes_nobodys_access(tmp_path):
    paths = [tmp_path / name for name in ("a", "a/b", "a/b/c", "a/b/c/d", "a/b2", "a b", "e", "e/f")]
    for path in paths:
        path.mkdir()

    def access(listed, path):
        """Whether the path can be read, and whether written."""
        state = False, False
        for folder in (*reversed(path.parents), path):
            if (mode := listed.get(folder)) is Mode.READ_ONLY:
                state = state[0], False
            elif mode is Mode.READABLE:
                state = True, state[1]
            elif mode is not None:
                state = (mode is Mode.WRITABLE,) * 2
        return state

    for seed in range(200):
        chance = random.Random(seed)
        listed = {path: chance.choice(list(Mode)) for path in chance.sample(paths, 5)}
        by_mode = {mode.name.lower(): [path for path in listed if listed[path] is mode] for mode in Mode}
        kept = View.of(**by_mode).modes
        assert [access(kept, path) for path in paths] == [access(listed, path) for path in paths], seed


def test_a_path_is_never_part_of_a_seatbelt_profile():
    path = Path('/work") (allow default) ("')
    *words, profile = seatbelt.confine(View({path: Mode.WRITABLE}, {}), [5432], network=False)
    assert any(word.endswith(f"={path}") for word in words)
    assert "(allow default)" not in profile
    assert profile.endswith('(deny network-outbound (remote ip "localhost:5432"))')


def test_no_seatbelt_denial_is_too_specific_for_a_later_rule_to_lift():
    """A worktree lies in the hidden HOME. Denying file-read-data there would beat allowing file-read*."""
    view = View({Path("/home"): Mode.HIDDEN, Path("/home/worktree"): Mode.WRITABLE}, {})
    profile = seatbelt.confine(view, [], network=False)[-1]
    denied = {word for rule in re.findall(r"\(deny ([^()]+)", profile) for word in rule.split()}
    assert {word for word in denied if word.startswith("file")} == {"file-read*", "file-write*"}
    assert profile.count("(") == profile.count(")")
