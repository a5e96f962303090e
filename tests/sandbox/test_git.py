"""Git works in a worktree as it does at home, and changes nothing of the user's."""

import shutil
import subprocess

import pytest

from launcher.repo.commits import Change, changes
from launcher.repo.git import Repo
from launcher.worktrees.pool import Pool
from tests.batch.scenario import unit
from tests.sandbox.conftest import write
from tests.worktrees.conftest import REF


def test_a_worker_sees_its_earlier_work_and_can_use_every_command(site):
    site.checkout.git("tag", "-a", "v1", "-m", "One")
    start, refs = (
        site.checkout.git("rev-parse", "HEAD"),
        site.checkout.git("for-each-ref", "refs/heads", "refs/tags"),
    )
    write(site.worktree / "README.md", "Changed.\n")
    site.leased.reset(site.leased.save(REF, "Edit").commit, head=start)
    work = {
        "diff": "git diff | grep +Changed && git describe | grep -x v1",
        "stash": "git stash && git diff --exit-code && git stash pop",
        "restore": "git restore README.md && grep 'A project' README.md",
        "mv": "git mv README.md MOVED.md && git add script.sh",
        "commit": "git checkout -b mine && git commit -m Mine && git branch -f main && git tag -d v1",
    }
    assert site.successes("worker", work) == set(work)
    assert site.checkout.git("for-each-ref", "refs/heads", "refs/tags") == refs
    saved = changes(Repo.find(site.checkout.path), start, site.leased.save(REF, "Edit").commit)
    assert saved == [Change("A", "MOVED.md"), Change("D", "README.md"), Change("A", "script.sh")]


def test_a_tracked_file_that_a_rule_hides_is_no_change_and_a_template_stays_readable(site):
    rules = '{"permissions": {"deny": ["Read(./.env.*)", "Read(../**)"]}}'
    site.checkout.commit({".claude/settings.json": rules, ".env.example": "PORT=", ".env.prod": "hush"})
    site.reset()
    probes = {
        "clean": "git diff --exit-code",
        "template": "grep PORT .env.example",
        "secret": "grep hush .env.prod",
    }
    assert site.successes("worker", probes) == {"clean", "template"}


def test_a_file_stored_with_crlf_before_gitattributes_came_is_nobodys_change(site):
    site.checkout.commit({"run [1].bat": "one\r\n"})
    site.checkout.write({".gitattributes": "*.bat text eol=crlf\n"})
    site.checkout.git("add", ".gitattributes")
    site.checkout.git("commit", "-m", "Add attributes")
    site.reset()
    assert site.run("check", "git status --short") == "?? script.sh"
    assert site.leased.save(REF, "Edit").changed == ("script.sh",)


@pytest.mark.skipif(not shutil.which("git-crypt"), reason="needs git-crypt")
def test_git_crypt_files_are_plain_in_a_worktree_and_encrypted_in_commits(site):
    site.checkout.git("crypt", "init")
    site.checkout.commit({".gitattributes": "*.key filter=git-crypt diff=git-crypt\n", "a.key": "old\n" * 9})
    site.reset()
    assert site.run("check", "echo new >> a.key; git diff | tail -2") == "old\n+new"
    blob = f"{site.leased.save(REF, 'Edit').commit}:a.key"
    assert Repo.find(site.checkout.path).query("cat-file", "blob", blob).startswith(b"\0GITCRYPT")


def test_a_hook_named_in_gits_config_never_runs_a_workers_file(site, tmp_path):
    site.checkout.git("config", "hook.a=b.command", f"touch {tmp_path}/ran #")
    for event in ("post-index-change", "reference-transaction"):
        site.checkout.git("config", "--add", "hook.a=b.event", event)
    site.checkout.git("branch", "side")
    if not (tmp_path / "ran").exists():
        pytest.skip("needs git 2.54 or later")
    (tmp_path / "ran").unlink()
    worktree = Pool(Repo.find(site.checkout.path)).lease()
    worktree.reset(site.checkout.git("rev-parse", "HEAD"))
    write(worktree.path / "new", "")
    worktree.save(REF, "Edit")
    worktree.release()
    assert not (tmp_path / "ran").exists()


def test_an_inherited_git_dir_reaches_nothing(scene, tmp_path, monkeypatch):
    other = tmp_path / "other.git"
    subprocess.run(["git", "init", "-q", "--bare", other], check=True)
    before = sorted(other.rglob("*"))
    monkeypatch.setenv("GIT_DIR", str(other))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other / "index"))
    table = scene.run([unit("a", check="test -f a.txt && git ls-files --error-unmatch README.md")])
    assert (table["status"], sorted(other.rglob("*"))) == ("DONE", before)
