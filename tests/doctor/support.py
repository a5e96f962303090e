"""Run the doctor, and stand in for the endpoint that a user really has."""

import json
import os
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from launcher.client.binary import carried_client
from tests.support import launch


class Report(dict):
    def said(self, status, subject=None):
        found = [each for each in self["findings"] if each["status"] == status]
        return "\n".join(each["text"] for each in found if subject in (None, each["subject"]))

    def arrival(self, role, way):
        return next(each for each in self["arrivals"] if (each["role"], each["way"]) == (role, way))

    @property
    def failing(self):
        return {(each["role"], each["way"]) for each in self["arrivals"] if not each["ok"]}


def doctor(cwd, *args, code):
    return Report(json.loads(launch("doctor", "--json", *args, cwd=cwd, code=code).stdout))


def write_settings(folder, name="settings.json", **values):
    (folder / ".claude").mkdir(exist_ok=True)
    (folder / ".claude" / name).write_text(json.dumps(values))


def program(path, script):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return str(path)


def client_that_drops_our_settings(folder):
    """The real client, behind a wrapper that puts one invalid value into the file of `--settings`."""
    script = f"""
        for word; do
            if [ "$last" = --settings ]; then
                spoilt=$(sed '1s/^{{/{{"cleanupPeriodDays": "soon", /' "$word"); printf %s "$spoilt" >"$word"
            fi
            last=$word
        done
        exec {carried_client()} "$@"
    """
    return program(folder / "wrapper", script)


def without_a_client(monkeypatch):
    """For checks that need none, since the doctor then skips its slowest part."""
    monkeypatch.setenv("LAUNCH_CLAUDE", os.devnull)


@contextmanager
def endpoint(answer=lambda path, body: (400, {})):
    """Keeps every request, also those sent to it as a proxy, as (path, headers)."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            server.requests.append((self.path, self.headers))
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, reply = answer(self.path, json.loads(body or "{}"))
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        do_GET = do_HEAD = do_POST = do_CONNECT = respond

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
