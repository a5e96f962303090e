import os
import shutil
import subprocess

import pytest

from tests.rules.support import agent, own_rules
from tests.support import Checkout

PATH = "protocol/dispatch.md"
PASSED = "both receive"


@pytest.fixture
def hooked(ruled):
    ruled.launch("hooks", "install")
    return ruled


def git(checkout, *args, **env):
    """Run git as a GUI does: with a PATH that holds git and the system's tools, and not launch."""
    bare = os.pathsep.join([os.path.dirname(shutil.which("git")), "/usr/bin", "/bin"])
    env = os.environ | {"PATH": bare} | env
    return subprocess.run(["git", *args], cwd=checkout.path, env=env, capture_output=True, text=True)


def commit(checkout, files, *args):
    checkout.write(files)
    checkout.git("add", "-A")
    return git(checkout, "commit", "-m", "Change", *args)


def refused(result, message="is empty"):
    return result.returncode != 0 and message in result.stderr


def script(path, text):
    path.write_text(text)
    path.chmod(0o755)


def test_the_hook_judges_what_is_staged_and_not_what_is_on_disk(hooked):
    hooked.write({PATH: "Good rules."})
    hooked.git("add", PATH)
    hooked.write({PATH: ""})
    assert hooked.git("rev-parse", f":{PATH}") in git(hooked, "commit", "-m", "Good").stderr
    assert refused(git(hooked, "commit", "-am", "All"))
    assert refused(git(hooked, "commit", "-m", "Only", PATH))
    hooked.git("add", PATH)
    hooked.write({PATH: "Good again."})
    assert refused(git(hooked, "commit", "-m", "Staged"))


def test_a_broken_client_agent_gets_a_warning_in_the_commit_that_holds_it(hooked):
    first = commit(hooked, {".claude/agents/x.md": "No frontmatter."})
    assert first.returncode == 0 and "warning: .claude/agents/x.md:1" in first.stderr
    assert "warning" not in commit(hooked, {PATH: "New."}).stderr


def test_a_first_commit_is_checked(tmp_path):
    subprocess.run(["git", "init", "-q", "new"], check=True)
    new = Checkout(tmp_path / "new")
    new.launch("hooks", "install")
    assert refused(commit(new, own_rules("")))
    assert PASSED in commit(new, own_rules()).stderr


def test_a_linked_worktree_is_checked_on_its_own_index(hooked, tmp_path):
    hooked.git("worktree", "add", "-q", tmp_path / "linked")
    assert refused(commit(Checkout(tmp_path / "linked"), {PATH: ""}))


def test_a_clean_merge_of_two_sound_branches_is_checked(hooked):
    rule = "Never dispatch database migrations together with the code which depends upon them."
    hooked.git("switch", "-qc", "notes")
    hooked.commit({"CLAUDE.md": rule})
    hooked.git("switch", "-q", "main")
    hooked.commit({PATH: rule})
    assert refused(git(hooked, "merge", "--no-edit", "notes"), "CLAUDE.md:1: this is a copy")


@pytest.mark.parametrize(
    "config",
    [
        'protocol = "my rules/p.txt"\nagents = "my rules/team"\n',
        "\ufeff  protocol='my rules/p.txt' # ours\r\n\"agents\" = './my rules/team/'\r\n",
        'protocol = "my\\u0020rules/p.txt"\nagents = """my rules/team"""\n',
    ],
)
def test_the_paths_that_launch_toml_names_are_watched(repo, config):
    leads = {
        f"my rules/team/{name}.md": agent(name, "protocol: dispatch") for name in ("coordinator", "manager")
    }
    repo.commit(leads | {"launch.toml": config, "my rules/p.txt": "Rules."})
    repo.launch("hooks", "install")
    assert refused(commit(repo, {"my rules/p.txt": ""}))
    assert refused(commit(repo, {"my rules/p.txt": "Rules.", "my rules/team/manager.md": ""}), "manager.md:1")


def test_the_file_behind_a_linked_protocol_is_watched(hooked):
    hooked.git("mv", PATH, "rules.md")
    (hooked.path / PATH).symlink_to("../rules.md")
    hooked.commit()
    assert refused(commit(hooked, {"rules.md": ""}))


def test_only_a_commit_that_touches_rules_starts_python(hooked, tmp_path):
    hooked.commit(
        {"launch.toml": 'protocol = "protocol/dispatch.md"\nagents = "agents"\n', "AGENTS.md": "Hi"}
    )
    (hooked.path / "CLAUDE.md").symlink_to("AGENTS.md")
    hooked.commit()
    script(tmp_path / "python", "#!/bin/sh\necho started >&2; exit 1\n")
    hooked.git("config", "launch.python", tmp_path / "python")
    assert commit(hooked, {"README.md": "New.", "agents/model.py": "", "src/bin/x": ""}).returncode == 0
    assert refused(commit(hooked, {"AGENTS.md": "Hello"}), "started")


def test_a_gui_that_turns_off_wildcards_does_not_hide_a_role(hooked):
    hooked.write({"agents/manager.md": "No frontmatter."})
    assert refused(git(hooked, "--literal-pathspecs", "commit", "-am", "Change"), "agents/manager.md")


def test_a_lost_interpreter_fails_closed_and_says_how_to_mend_it(hooked):
    hooked.git("config", "launch.python", "/gone/python")
    assert refused(commit(hooked, {PATH: "New."}), "launch hooks install")


def test_the_projects_own_modules_cannot_stand_in_for_launch(hooked):
    hooked.write({"launcher/__main__.py": "", "launcher/__init__.py": "", PATH: ""})
    assert refused(git(hooked, "commit", "-am", "Change", PYTHONPATH="."))


@pytest.mark.parametrize(
    "old", ["test ! -e stop", 'case $(basename "$0") in pre-commit) test ! -e stop; esac']
)
def test_an_existing_hook_keeps_its_veto_and_comes_back_on_uninstall(ruled, old):
    hook = ruled.path / ".git/hooks/pre-commit"
    script(hook, f"#!/bin/sh\n{old}\n")
    ruled.launch("hooks", "install")
    ruled.launch("hooks", "install")
    assert PASSED in commit(ruled, {PATH: "New."}).stderr
    assert commit(ruled, {"stop": ""}).returncode == 1

    ruled.launch("hooks", "uninstall")
    assert hook.read_text() == f"#!/bin/sh\n{old}\n"
    assert [path.name for path in hook.parent.iterdir() if path.suffix != ".sample"] == ["pre-commit"]


def test_install_never_overwrites_a_kept_hook(hooked):
    hooks = hooked.path / ".git/hooks"
    script(hooks / "pre-commit", "newer")
    script(hooks / "pre-commit.before-launch", "older")
    assert "both exist" in hooked.launch("hooks", "install", code=2).stderr
    assert (hooks / "pre-commit.before-launch").read_text() == "older"


def test_a_shared_hooks_path_checks_this_repository_and_spares_others(ruled, home, tmp_path):
    ruled.git("config", "--global", "core.hooksPath", "~/hooks")
    assert str(home / "hooks/pre-commit") in ruled.launch("hooks", "install").stdout
    assert refused(commit(ruled, {PATH: ""}))
    subprocess.run(["git", "init", "-q", "other"], check=True)
    assert commit(Checkout(tmp_path / "other"), {"CLAUDE.md": "Notes."}).returncode == 0


@pytest.mark.parametrize("marker", [".husky/pre-commit", "lefthook.yml"])
def test_under_a_hook_manager_it_prints_a_line_that_works(ruled, marker):
    ruled.commit({marker: ""})
    line = ruled.launch("hooks", "install").stdout.splitlines()[-1]
    hook = ruled.path / ".git/hooks/pre-commit"
    assert not hook.exists()
    script(hook, f"#!/bin/sh\n{line}\n")
    assert commit(ruled, {"README.md": "New."}).stderr == ""
    assert refused(commit(ruled, {PATH: ""}))
