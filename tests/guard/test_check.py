import random
import subprocess
import sys
import textwrap

import pytest

from launcher.errors import LaunchError
from launcher.guard import checked_rules
from launcher.guard.check import check_tree
from launcher.guard.pastes import Passages, find_pastes
from launcher.repo.git import Repo
from launcher.repo.trees import StoredTree
from tests.rules.support import agent, own_rules
from tests.support import PROJECT, Checkout

PATH = "protocol/dispatch.md"
PROTOCOL = own_rules()[PATH]
PASSAGE = "A worker starts cold: it has your task text\nand the repository, and NOTHING of this conversation."
DIRECT = '#!/bin/sh\nexec claude \\\n  --append-system-prompt "$(cat old.md)"\n'

FAULTS = {
    "lead missing": ({"agents/manager.md": None}, "agents/manager.md:1: no role here"),
    "lead renamed": ({"agents/manager.md": agent("boss", "protocol: dispatch")}, "has `name: manager`"),
    "lead broken": ({"agents/manager.md": "Lead."}, "agents/manager.md:1: the file does not open"),
    "no protocol": ({"agents/manager.md": agent("manager")}, "`manager` carries no protocol"),
    "other protocol": (
        {"agents/manager.md": agent("manager", "protocol: v2")},
        "manager.md:4: .*carries `v2`",
    ),
    "deleted": ({PATH: None}, "dispatch.md:1: the protocol is missing"),
    "renamed": ({PATH: None, "protocol/new.md": PROTOCOL}, "the protocol is missing"),
    "named but absent": (
        {"launch.toml": '\nprotocol = "x.md"'},
        "launch.toml:2: the protocol x.md is missing",
    ),
    "left behind": ({"launch.toml": 'protocol = "x.md"', "x.md": PROTOCOL}, "dispatch.md:9: this is a copy"),
    "unknown worker": (
        {PATH: "Rules.\nUse `sonet-worker`."},
        "dispatch.md:2: .*Did you mean `sonnet-worker`",
    ),
    "unknown in table": (
        {PATH: "| Role | Fits |\n|---|---|\n| `tester` | x |\n"},
        ":3: there is no role `tester`",
    ),
    "broken worker": ({"agents/x.md": agent("x", "modle: opus")}, "agents/x.md:4"),
    "twin lead": ({"agents/old.md": agent("manager")}, "agents/old.md:2: the name `manager` is taken"),
    "emptied worker": ({"agents/opus-worker.md": ""}, "agents/opus-worker.md:1"),
    "placeholder in lead": (
        {"agents/manager.md": agent("manager", "protocol: dispatch", "{{x}}")},
        ":6: nothing",
    ),
    "pasted in role": ({"agents/x.md": agent("x", body=PASSAGE)}, "agents/x.md:6: this is a copy"),
    "pasted in CLAUDE.md": ({"src/CLAUDE.md": f"# Notes\n> {PASSAGE}"}, "src/CLAUDE.md:2: this is a copy"),
    "pasted in import": (
        {"CLAUDE.md": "See @docs/a.md.", "docs/a.md": PASSAGE},
        "docs/a.md:1: this is a copy",
    ),
    "old text pasted": ({PATH: "New rules.", "CLAUDE.md": PASSAGE}, "CLAUDE.md:1: .*as last committed"),
    "imported": ({"CLAUDE.md": f"Notes\n@{PATH}\n"}, "CLAUDE.md:2: this imports"),
    "script with a prompt": ({"bin/lead": DIRECT}, "bin/lead:3: this script starts the client with a prompt"),
    "script that only talks of launch": (
        {"bin/x": 'claude --append-system-prompt "launch manager"'},
        "bin/x:1: ",
    ),
    "script with an agent": ({"bin/go.py": 'run(["claude", "--agent", "x"])'}, "bin/go.py:1: "),
    "script without launch": ({"bin/manager": '#!/bin/sh\nclaude "$@"'}, "bin/manager:2: .*directly"),
}
SOUND = {
    "edit": {PATH: PROTOCOL + "\nAsk a co-worker about `${{ secrets.X }}`.\n"},
    "moved": {PATH: None, "rules/main.md": PROTOCOL, "launch.toml": 'protocol = "rules/main.md"'},
    "new role": {PATH: "Use `db-worker`.", ".claude/agents/db.md": agent("db-worker")},
    "readme": {"agents/README.md": "Our roles."},
    "broken client agent": {".claude/agents/x.md": "---\nname: x\n"},
    "mention": {"CLAUDE.md": f"A worker starts cold. See `@{PATH}`."},
    "scripts": {
        "bin/manager": '# not claude --system-prompt\nexec launch manager -- --append-system-prompt "Hi"',
        "bin/ask": "llm --system-prompt x --model claude-opus > .claude/out",
        "bin/tool": b"\0claude --append-system-prompt",
    },
}


def stage(checkout, files):
    checkout.write({path: text for path, text in files.items() if text is not None})
    for path in [path for path, text in files.items() if text is None]:
        (checkout.path / path).unlink()
    checkout.git("add", "-A")
    return Repo.find(checkout.path)


@pytest.mark.parametrize(("files", "message"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_found_at_launch_in_the_index_and_in_the_commit(ruled, files, message):
    repo = stage(ruled, files)
    with pytest.raises(LaunchError, match=message):
        checked_rules(repo)
    with pytest.raises(LaunchError, match=message):
        check_tree(repo, StoredTree.index(repo), "HEAD")
    ruled.commit()
    with pytest.raises(LaunchError, match=message):
        check_tree(repo, StoredTree.revision(repo, "HEAD"), "HEAD^")


@pytest.mark.parametrize("files", SOUND.values(), ids=SOUND)
def test_a_sound_change_passes_with_one_version_everywhere(ruled, files):
    repo = stage(ruled, files)
    assert check_tree(repo, StoredTree.index(repo), "HEAD").protocol == checked_rules(repo).protocol


def test_each_mode_reads_its_own_tree_and_prints_its_version(ruled):
    ruled.write({PATH: "Staged rules."})
    ruled.git("add", PATH)
    ruled.write({PATH: ""})
    assert ruled.git("rev-parse", f":{PATH}") in ruled.launch("check", "--staged").stdout
    assert ruled.git("rev-parse", f"HEAD:{PATH}") in ruled.launch("check", "--rev", "HEAD").stdout
    assert "is empty" in ruled.launch("check", code=2).stderr
    for other in ("--help-me", "HEAD:agents"):
        assert "names no commit" in ruled.launch("check", "--rev", other, code=2).stderr


def test_a_deletion_that_no_hook_saw_still_stops_a_launch(ruled):
    repo = stage(ruled, {PATH: None})
    ruled.commit()
    with pytest.raises(LaunchError, match="the protocol is missing"):
        checked_rules(repo)


def test_a_commit_is_held_against_its_parent_however_it_is_named(ruled):
    ruled.git("rm", "-rq", ".")
    ruled.commit(message="Drop everything")
    assert "the protocol is missing" in ruled.launch("check", "--rev", ":/Drop", code=2).stderr


def test_a_repository_without_rules_may_keep_scripts_of_its_own(repo):
    repo.commit({"bin/lead": DIRECT})
    assert "the packaged protocol" in repo.launch("check").stdout


def test_links_are_followed_in_the_index_as_on_disk(ruled):
    ruled.git("mv", "agents", "team")
    ruled.git("mv", PATH, "rules.md")
    (ruled.path / "agents").symlink_to("team")
    (ruled.path / PATH).symlink_to("../rules.md")
    (ruled.path / "team/loop").symlink_to(".")
    repo = stage(ruled, {})
    staged = check_tree(repo, StoredTree.index(repo), "HEAD")
    assert (staged.protocol, staged.roles()) == (checked_rules(repo).protocol, checked_rules(repo).roles())


def test_any_twenty_words_of_prose_are_found_however_they_are_wrapped_and_marked():
    chance = random.Random(2)
    words = [word for word in PROTOCOL.split("# Dispatch protocol")[1].split() if word != "|"]
    versions = [Passages(PATH, PROTOCOL)]
    for _ in range(100):
        start = chance.randrange(len(words) - 25)
        run = words[start : start + 20]
        copy = textwrap.fill(
            " ".join(run), chance.randint(30, 90), subsequent_indent="> ", break_long_words=False
        )
        assert list(find_pastes(versions, {"copy": copy.replace("*", "").replace("{{send_backs}}", "2")})), (
            copy
        )
        chance.shuffle(run)
        assert not list(find_pastes(versions, {"shuffled": " ".join(run)}))


def test_chinese_is_matched_across_line_breaks_and_shared_commands_are_not_a_paste():
    command = "`pytest tests/integration --maxfail one --durations ten --override-ini addopts`"
    versions = [Passages(PATH, f"每个单元都必须带有一个检查命令，该命令在工作之前失败。Run {command}.")]
    assert list(find_pastes(versions, {"a": "每个单元都必须带有一个\n检查命令，该命令在工作之前失败"}))
    assert not list(find_pastes(versions, {"a": f"Run {command}."}))


def test_this_repository_passes_and_its_check_imports_nothing_heavy():
    Checkout(PROJECT).git("config", "--global", "safe.directory", PROJECT)  # another user may own it
    command = [sys.executable, "-X", "importtime", "-m", "launcher", "check"]
    result = subprocess.run(command, cwd=PROJECT, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert result.returncode == 0, result.stderr
    assert "yaml" in imported and imported.isdisjoint({"git", "pydantic", "rich"})
