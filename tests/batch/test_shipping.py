"""A result becomes a branch, a part of it lands, a landing is taken back, and nothing private leaves."""

import json
import re
import socketserver
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler

import pytest

from tests.batch.scenario import cast, does, unit


def script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def test_no_ref_and_no_branch_leads_to_an_uncommitted_file_and_gc_loses_nothing(scene, tmp_path):
    scene.repo.write({"private.txt": "PRIVATE\n"})
    table = scene.run([unit("a", title="Add the letter a")])
    scene.repo.launch("land", "--branch", "clean")
    scene.repo.launch("land")
    scene.repo.launch("land", "--undo")

    scene.repo.git("init", "-q", "--bare", tmp_path / "remote")
    scene.repo.git("push", "-q", "--mirror", tmp_path / "remote")
    scene.repo.git("gc", "-q", "--prune=now")

    assert "PRIVATE" not in scene.repo.git("-C", tmp_path / "remote", "log", "--all", "-p")
    assert scene.repo.git("log", "--format=%s", "clean").splitlines() == ["Add the letter a", "Change files"]
    assert scene.repo.git("show", f"{table['ref']}:a.txt") == "a"
    assert scene.repo.git("status", "--porcelain") == "?? private.txt"
    assert "1 file changed" in scene.repo.launch("land").stdout


def test_work_on_an_uncommitted_file_reaches_a_branch_once_that_file_is_committed(scene):
    scene.repo.write({"draft.txt": "one\n"})
    scene.api.script = does("echo two >> draft.txt; touch a.txt")
    scene.run([unit("a")])
    assert "never committed, in draft.txt" in scene.repo.launch("land", "--branch", "b", code=2).stderr
    scene.repo.commit()
    scene.repo.launch("land", "--branch", "b")
    assert scene.repo.git("show", "b:draft.txt") == "one\ntwo"


def test_a_conflict_can_be_resolved_on_a_branch_although_the_base_had_a_stray_file(scene):
    scene.repo.write({"stray": ""})
    batch = scene.run([unit("a")])["batch"]
    scene.repo.commit({"a.txt": "mine\n"})
    assert "git merge NAME" in scene.repo.launch("land", code=2).stderr
    assert "branch is empty" in scene.repo.launch("land", "--branch", "", code=2).stderr

    scene.repo.launch("land", "--branch", "b")

    assert scene.repo.git("rev-parse", "b^") == scene.repo.git("rev-parse", "HEAD^")
    assert scene.repo.git("ls-tree", "--name-only", "b").split() == ["README.md", "a.txt"]
    assert re.match(f"Batch {batch}: DONE, .*, put on b\n", scene.repo.launch("status").stdout)


def test_a_part_is_checked_by_itself_and_the_rest_can_follow(scene):
    scene.run([unit("a"), unit("b", check="test -f a.txt -a -f b.txt", after=["a"]), unit("c")])

    assert "exited 1" in scene.repo.launch("land", "--unit", "b", code=2).stderr
    assert "Running" not in scene.repo.launch("land", "--unit", "a", "--branch", "checked-before").stderr
    scene.repo.launch("land", "--unit", "c")
    assert scene.repo.git("ls-files", "*.txt") == "c.txt"
    assert "partly landed" in scene.repo.launch("status").stdout

    assert "as 2 commits" in scene.repo.launch("land").stdout


def test_where_the_branch_has_moved_the_checks_run_on_what_would_be_landed(scene):
    scene.run([unit("a", check="test -f a.txt -a ! -f rival")])
    scene.repo.commit({"rival": ""})
    assert "--branch NAME" in scene.repo.launch("land", code=2).stderr
    assert not (scene.repo.path / "a.txt").exists()

    scene.repo.git("mv", "rival", "friend")
    scene.repo.commit()
    assert "Running 1 check" in scene.repo.launch("land").stderr


def test_undo_removes_commits_that_only_this_branch_has_and_otherwise_reverts(scene):
    head = scene.repo.git("rev-parse", "HEAD")
    scene.run([unit("a")], "--land")
    scene.repo.write({"mine": "kept"})

    scene.repo.launch("land", "--undo")

    assert (scene.repo.git("rev-parse", "HEAD"), scene.repo.git("status", "--porcelain")) == (head, "?? mine")
    (scene.repo.path / "mine").unlink()
    scene.repo.launch("land")
    scene.repo.commit({"later": ""})
    scene.repo.write({"a.txt": "edited"})
    assert "Nothing was undone" in scene.repo.launch("land", "--undo", code=2).stderr
    scene.repo.git("restore", "a.txt")
    assert "a commit reverts it" in scene.repo.launch("land", "--undo").stdout
    assert scene.repo.git("ls-files").split() == ["README.md", "later"]
    assert "no recorded landing" in scene.repo.launch("land", "--undo", code=2).stderr


def test_a_landing_that_git_undid_in_part_is_kept_by_clean_and_lands_again(scene):
    scene.repo.write({"notes": ""})
    scene.api.script = does("touch a.txt; echo more >> README.md")
    scene.run([unit("a")], "--land")
    scene.repo.git("reset", "-q", "--hard")

    assert "Kept" in scene.repo.launch("clean").stdout
    scene.repo.launch("land")

    assert "more" in (scene.repo.path / "README.md").read_text()


def test_a_new_file_goes_through_the_clean_filter_and_an_edited_ciphertext_is_refused(scene):
    for way in ("clean", "smudge"):
        scene.repo.git("config", f"filter.crypt.{way}", "tr a-z n-za-m")
    scene.repo.commit({".gitattributes": "vault/* filter=crypt\n", "vault/old": "old\n"})
    scene.api.script = cast(
        a=does("touch a.txt; echo new > vault/new"), b=does("touch b.txt; echo x >> vault/old")
    )
    table = scene.run([unit("a"), unit("b")])

    assert scene.repo.git("log", "--all", "--", "vault/new") == ""
    assert scene.repo.git("cat-file", "-t", f"{table['ref']}:a.txt") == "blob"
    assert "vault/old" in scene.repo.launch("land", code=2).stderr
    scene.repo.launch("land", "--unit", "a")

    assert scene.repo.git("cat-file", "blob", "HEAD:vault/new") == "arj"
    assert (scene.repo.path / "vault/new").read_text() == "new\n"
    assert scene.repo.git("status", "--porcelain") == ""


def test_a_checkout_that_lacks_the_attributes_lands_no_plain_text_on_a_branch(scene):
    scene.repo.git("config", "filter.crypt.clean", "tr a-z n-za-m")
    scene.repo.commit({".gitattributes": "*.txt filter=crypt\n"})
    scene.run([unit("a")])
    scene.repo.git("switch", "-qc", "older", "HEAD^")

    assert "would not run here on a.txt" in scene.repo.launch("land", "--branch", "b", code=2).stderr
    assert scene.repo.git("branch", "--list", "b") == ""


def test_the_commit_msg_hook_may_refuse_or_edit_a_message(scene):
    scene.run([unit("a")])
    script(scene.repo.path / ".git/hooks/commit-msg", ': > "$1"')
    assert "hook refused" in scene.repo.launch("land", code=2).stderr
    script(scene.repo.path / ".git/hooks/commit-msg", 'grep -q ^feat: "$1" && echo "Change-Id: 1" >> "$1"')

    assert "hook refused `Create a.txt`" in scene.repo.launch("land", code=2).stderr
    scene.repo.launch("land", "-m", "feat: a")

    assert scene.repo.git("log", "-1", "--format=%B") == "feat: a\nChange-Id: 1"


class GitHub(BaseHTTPRequestHandler):
    """As much of the GraphQL API as `gh pr create` asks for."""

    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        repository = {"id": "R", "name": "r", "owner": {"login": "o"}, "defaultBranchRef": {"name": "main"}}
        repository |= {"viewerPermission": "WRITE"}
        if "createPullRequest" in asked["query"]:
            self.server.created.append(asked["variables"]["input"])
            data = {"createPullRequest": {"pullRequest": {"id": "P", "url": "https://github.com/o/r/pull/1"}}}
        elif "pullRequests" in asked["query"]:
            data = {"repository": {"pullRequests": {"nodes": []}}}
        else:
            data = {"repository": repository, "repo_000": repository, "viewer": {"login": "o"}}
        body = json.dumps({"data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


@pytest.fixture
def github(monkeypatch):
    """The real `gh` sends all of its requests to this socket."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        server = socketserver.ThreadingUnixStreamServer(f"{folder}/socket", GitHub)
        server.created = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        subprocess.run(["gh", "config", "set", "http_unix_socket", f"{folder}/socket"], check=True)
        for name, value in {"GH_TOKEN": "dummy", "GH_REPO": "o/r", "GH_NO_UPDATE_NOTIFIER": "1"}.items():
            monkeypatch.setenv(name, value)
        yield server
        server.shutdown()
        server.server_close()


def test_a_pull_request_has_the_branch_and_the_table_of_what_was_proved(scene, github, tmp_path):
    scene.repo.git("init", "-q", "--bare", tmp_path / "remote")
    scene.repo.git("remote", "add", "origin", "https://github.com/o/r.git")
    scene.repo.git("remote", "set-url", "--push", "origin", tmp_path / "remote")
    batch = scene.run([unit("a", title="Add a | b, @someone")])["batch"]

    assert scene.repo.launch("land", "--pr").stdout == "https://github.com/o/r/pull/1\n"

    (request,) = github.created
    assert (request["headRefName"], request["baseRefName"]) == (f"launch/{batch}", "main")
    assert (
        "| ` Add a \\| b, @someone ` | DONE | ` test -f a.txt ` | ` failed before, passes now ` |"
        in request["body"]
    )
    assert scene.repo.git("-C", tmp_path / "remote", "show", f"launch/{batch}:a.txt") == "a"


def test_a_pull_request_from_a_fork_names_its_owner_and_the_branch_that_was_tracked(scene, github, tmp_path):
    scene.repo.git("init", "-q", "--bare", tmp_path / "fork")
    scene.repo.git("remote", "add", "upstream", "https://github.com/o/r.git")
    scene.repo.git("remote", "add", "origin", "git@github.com:me/r.git")
    scene.repo.git("config", "remote.upstream.pushurl", tmp_path / "nowhere")
    scene.repo.git("config", "remote.origin.pushurl", tmp_path / "fork")
    scene.repo.git("update-ref", "refs/remotes/upstream/develop", "HEAD")
    scene.repo.git("branch", "--set-upstream-to=upstream/develop")
    scene.run([unit("a")])

    scene.repo.launch("land", "--pr", "--branch", "fix")

    (request,) = github.created
    assert (request["headRefName"], request["baseRefName"]) == ("me:fix", "develop")
    assert "stays on the remote" in scene.repo.launch("land", "--undo").stdout
