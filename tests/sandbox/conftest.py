"""A checkout with a worktree, and ways to run one command as a worker, as a check and unconfined."""

import json
import os
import subprocess
import threading
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from launcher.client.binary import carried_client
from launcher.places import state_home
from launcher.rehearsal.api import ScriptedApi
from launcher.rehearsal.script import bash
from launcher.repo.git import Repo
from launcher.rules import Access, Role
from launcher.sandbox import Sandbox
from launcher.worktrees.pool import Pool, Worktree
from tests.support import Checkout

WORKER = Role("worker", "Works.", "sonnet", "medium", None, (), None, "", "worker.md")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text if isinstance(text, str) else json.dumps(text))
    return path


def run_client(options, cwd):
    """Start the real client as a session does."""
    settings = write(state_home() / "settings.json", options.settings)
    flags = ["--permission-prompts", "none", "--system-prompt", "Work.", "--settings", settings]
    if options.servers:
        flags += ["--mcp-config", json.dumps({"mcpServers": options.servers})]
    ran = subprocess.run(
        [*options.wrapper, carried_client(), "-p", "Begin.", *options.args, *flags],
        cwd=cwd,
        env=os.environ | dict(options.env),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr


@dataclass
class Site:
    checkout: Checkout
    leased: Worktree
    api: ScriptedApi

    @property
    def worktree(self):
        return self.leased.path

    def reset(self):
        """Follow the checkout."""
        self.leased.reset(self.checkout.git("rev-parse", "HEAD"))

    def shell(self, env=None, enabled=True, **access):
        sandbox = Sandbox(Repo.find(self.checkout.path), Access(**access), enabled=enabled)
        return sandbox.shell(self.worktree, env or {})

    def work(self, shell, *replies, **role):
        """The result of each tool call of a worker."""
        self.api.requests.clear()
        remaining = iter(replies)
        self.api.script = lambda request: next(remaining, "Done.")
        run_client(shell.worker(replace(WORKER, **role)), self.worktree)
        return [request.results[0] for request in self.api.requests[1:]]

    def run(self, who, script, **shell_options):
        """From a file, as a test suite runs: the client cannot refuse it by reading the command."""
        write(self.worktree / "script.sh", f"exec 2>&1\n{script}\nexit 0\n")
        if who == "unconfined":
            users_git = {"GIT_DIR": str(self.checkout.path / ".git")}
            return self.spawn(["bash", "script.sh"], os.environ | users_git).stdout.strip()
        with self.shell(**shell_options) as shell:
            if who == "worker":
                return self.work(shell, bash("bash script.sh"))[0].strip()
            command = {"check": shell.command, "setup": shell.setup}[who]("bash script.sh")
            ran = self.spawn(command.argv, command.env)
            return (ran.stdout + ran.stderr).strip()

    def spawn(self, argv, env):
        return subprocess.run(
            argv, env=env, cwd=self.worktree, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )

    def successes(self, who, probes, **shell_options):
        """The names of the probes that exit 0."""
        lines = [f"( {probe} ) &>/dev/null && echo 'ok: {name}'" for name, probe in probes.items()]
        output = self.run(who, "\n".join([*lines, "echo finished"]), **shell_options)
        assert "finished" in output, output
        return {line.removeprefix("ok: ") for line in output.splitlines() if line.startswith("ok: ")}


@pytest.fixture
def site(repo, api, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "缓存 [1] (a?)"))
    repo.commit({".gitignore": ".env\n.venv\nnode_modules\n*.local*\n"})
    worktree = Pool(Repo.find(repo.path)).lease()
    worktree.reset(repo.git("rev-parse", "HEAD"))
    yield Site(repo, worktree, api)
    worktree.release()


class _Hello(BaseHTTPRequestHandler):
    def setup(self):
        self.server.connections += 1
        super().setup()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"hello")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    """Start a web server on a loopback address."""
    servers = []

    def start(address="127.0.0.1"):
        server = ThreadingHTTPServer((address, 0), _Hello)
        server.connections, server.url = 0, f"http://{address}:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def get(url):
    return f'python -S -c \'import urllib.request as r; assert r.urlopen("{url}").read() == b"hello"\''
