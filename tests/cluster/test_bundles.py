"""A mirror is filled from real repositories, with no Dask between them."""

import asyncio
import json
import os
import random
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from launcher.client.deny_rules import DenyRules
from launcher.client.user_settings import user_settings
from launcher.cluster import bundles, transfer
from launcher.cluster.mirror import Mirror
from launcher.cluster.project import describe
from launcher.errors import LaunchError
from launcher.repo.git import Repo
from launcher.rules.config import Config
from tests.support import Checkout


class Wire:
    """In a link's place. It counts the bytes that travel."""

    def __init__(self, root):
        self.receiver, self.size = transfer.Receiver(), 0
        self.receiver.root = root

    async def call(self, method, clone, cargo):
        self.size += len(getattr(cargo, "content", b""))
        return await method(self.receiver, clone, cargo)


def described(checkout, **settings):
    return describe(Repo.find(checkout.path), Config(**settings), sandboxed=True)


def mirrored(checkout, project=None):
    """The mirror's checkout, and how many bytes travelled."""
    mirror = Mirror(project or described(checkout))
    wire = Wire(mirror.repo.root)
    for clone in mirror.project.clones:
        held = mirror.open(clone)
        asyncio.run(transfer.send(wire, checkout.path, clone, [clone.commit], held, clone.refs.values()))
        mirror.fill(clone)
    return Checkout(mirror.repo.root), wire.size


def test_only_what_a_machine_lacks_travels(repo):
    repo.commit({"large": random.Random(1).randbytes(bundles.PIECE_BYTES + 1)})
    repo.git("tag", "-a", "v1", "-m", "One")
    repo.write({"draft": "uncommitted"})
    _, first = mirrored(repo)
    repo.git("prune")  # the snapshot that the machine holds is now unknown here
    repo.commit({"small": "text"})

    mirror, second = mirrored(repo)

    assert first > bundles.PIECE_BYTES and second < 1000
    assert mirror.git("describe") == repo.git("describe")
    mirror.git("fsck", "--connectivity-only")


def test_a_shallow_clone_travels_and_can_be_deepened(repo, tmp_path):
    repo.commit({"a": "1"})
    repo.git("clone", "-q", "--depth=1", f"file://{repo.path}", tmp_path / "shallow")
    shallow = Checkout(tmp_path / "shallow")
    assert mirrored(shallow)[0].git("rev-list", "--count", "HEAD") == "1"
    shallow.git("fetch", "-q", "--unshallow")
    assert mirrored(shallow)[0].git("rev-list", "--count", "HEAD") == "2"


def test_a_partial_clone_is_not_completed_first(repo, tmp_path):
    repo.commit({"README.md": "Changed."})
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "-q", "--filter=blob:none", f"file://{repo.path}", tmp_path / "partial")
    partial = Checkout(tmp_path / "partial")
    partial.git("remote", "set-url", "origin", tmp_path / "gone")
    partial.write({"draft": "uncommitted"})
    mirrored(partial)
    partial.git("prune")
    partial.write({"draft": "other"})
    assert (mirrored(partial)[0].path / "README.md").read_text() == "Changed."


def test_a_submodule_travels_but_no_other_branch(repo, tmp_path):
    repo.git("clone", "-q", repo.path, tmp_path / "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", tmp_path / "library", "vendor/lib")
    repo.commit()
    repo.git("switch", "-qc", "private")
    repo.commit({"notes": "mine"})
    repo.git("switch", "-q", "main")

    mirror, _ = mirrored(repo)

    pinned = repo.git("rev-parse", "HEAD:vendor/lib")
    assert mirror.git("-C", "vendor/lib", "show", f"{pinned}:README.md") == "A project."
    assert repo.git("rev-parse", "private") not in mirror.git(
        "cat-file", "--batch-all-objects", "--batch-check"
    )


def test_included_files_are_there_only_while_the_user_says_so(repo):
    repo.commit({".gitignore": ".env\n", ".worktreeinclude": ".env\n"})
    repo.write({"app/.env": "secret"})
    assert (
        mirrored(repo, described(repo, cluster_include=True))[0].path / "app/.env"
    ).read_text() == "secret"
    assert not (mirrored(repo)[0].path / "app/.env").exists()


def test_the_users_deny_rules_hold_in_another_home_and_nothing_else_travels(
    repo, home, tmp_path, monkeypatch
):
    deny = ["Read(.env)", "Edit(src/gen/**)", "Read(~/notes/*.md)", "Read(//srv/a[[]1])", "Bash(git push:*)"]
    deny += [f"Read(/{repo.path}/keys/**)", "WebFetch(domain:bad.example)"]
    sandbox = {"credentials": {"envVars": [{"name": "MINE"}]}, "filesystem": {"denyRead": ["~/vault", "~"]}}
    settings = {"permissions": {"deny": deny}, "sandbox": sandbox, "apiKeyHelper": "echo hunter2"}
    Checkout(home).write({".claude/settings.json": json.dumps(settings)})
    here = DenyRules.of(user_settings(repo.path), repo.path)
    project = described(repo, authorities={"token": "hunter2"})
    monkeypatch.setenv("HOME", str(tmp_path / "other"))

    root = mirrored(repo, project)[0].path

    there = DenyRules.of(user_settings(root), root)
    moved = [
        replace(rule, base=Path.home() / rule.base.relative_to(home))
        for rule in here.files
        if rule.base and rule.base.is_relative_to(home)
    ]
    assert len(moved) == 3 and set(there.files) == {*here.files, *moved}
    assert (there.others, there.variables) == (here.others, ("MINE",))
    assert set(there.denied_hosts) == {"bad.example"}
    assert "hunter2" not in repr(project)


def test_a_link_in_the_project_cannot_lead_the_rules_into_a_machines_home(repo, home):
    (home / "elsewhere").mkdir()
    os.symlink(home / "elsewhere", repo.path / ".claude")
    repo.commit()
    assert (mirrored(repo)[0].path / ".claude/settings.local.json").is_file()
    assert not list((home / "elsewhere").iterdir())


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_lfs_files_travel_once_and_new_ones_come_back(repo):
    repo.git("lfs", "install", "--local")
    repo.commit({".gitattributes": "*.bin filter=lfs\n", "a.bin": "a" * 5000})
    project = described(repo)
    mirror, _ = mirrored(repo, project)
    assert (mirror.path / "a.bin").read_text() == "a" * 5000 and mirrored(repo)[1] < 100
    mirror.commit({"b.bin": "new"})
    commit, (clone,) = mirror.git("rev-parse", "HEAD"), project.clones

    asyncio.run(transfer.send(Wire(repo.path), mirror.path, clone, [commit], [clone.commit]))

    assert "git-lfs" in repo.git("show", f"{commit}:b.bin")
    assert repo.git("cat-file", "--filters", f"{commit}:b.bin") == "new"


def test_dependencies_without_setup_are_refused_before_anything_runs(repo):
    repo.commit({".gitignore": "node_modules\n", "node_modules/a/index.js": ""})
    described(repo, setup="npm ci")
    with pytest.raises(LaunchError, match="set `setup`"):
        described(repo)


def test_git_crypt_is_refused_even_before_it_covers_a_file(repo):
    repo.commit({"app/.gitattributes": "*.key filter=git-crypt\n"})
    described(repo)
    repo.git("config", "filter.git-crypt.clean", "git-crypt clean")
    with pytest.raises(LaunchError, match="unlocked with git-crypt"):
        described(repo)
