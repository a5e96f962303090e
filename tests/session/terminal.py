"""Drive an interactive session under a tmux server of the test's own."""

import json
import shlex
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass

from launcher.rehearsal.api import DUMMY_KEY
from tests.support import wait_for


@dataclass
class Terminal:
    socket: str
    env: dict | None

    def tmux(self, *args):
        command = ["tmux", "-f", "/dev/null", "-S", self.socket, *map(str, args)]
        return subprocess.run(command, env=self.env, capture_output=True, text=True).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def expect(self, text):
        try:
            wait_for(lambda: text in self.screen())
        except AssertionError:
            raise AssertionError(f"{text!r} is not on the screen:\n{self.screen()}") from None

    def type(self, text):
        self.tmux("send-keys", "-l", text)
        self.expect(text)
        time.sleep(0.3)  # an Enter that follows at once is taken as part of a paste
        self.tmux("send-keys", "Enter")


@contextmanager
def terminal(command, cwd, home, env=None):
    onboarded = {
        "hasCompletedOnboarding": True,
        "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
        "projects": {str(cwd): {"hasTrustDialogAccepted": True}},
    }
    (home / ".claude.json").write_text(json.dumps(onboarded))
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        session = Terminal(f"{folder}/tmux", env)
        script = f'{shlex.join(map(str, command))}; echo "exit code $?"; exec sleep 600'
        session.tmux("new-session", "-d", "-x", 160, "-y", 60, "-c", cwd, "sh", "-c", script)
        try:
            yield session
        finally:
            session.tmux("kill-server")
