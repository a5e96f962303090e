"""Where one side of a measurement runs: a scratch HOME, a seeded repository and a scripted API."""

import json
import os
import pty
import random
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from threading import Thread

from launcher.client.binary import carried_client
from launcher.rehearsal.api import DUMMY_KEY, ScriptedApi

LAUNCH = str(Path(sys.executable).with_name("launch"))
CLIENT = str(carried_client())
_STUCK_AFTER_SECONDS = 45


@dataclass(frozen=True)
class Run:
    stdout: str
    seconds: float


@dataclass(frozen=True)
class Stage:
    folder: Path
    api: ScriptedApi

    @property
    def home(self) -> Path:
        return self.folder / "home"

    @property
    def repo(self) -> Path:
        return self.folder / "repo"

    @property
    def env(self) -> dict[str, str]:
        own = {"HOME": str(self.home), "LAUNCH_CLAUDE": CLIENT, "GIT_CONFIG_NOSYSTEM": "1"}
        return self.api.env | own | {"PATH": os.environ["PATH"], "LANG": "C.UTF-8", "TERM": "xterm-256color"}

    def run(self, *command: str | Path, code: int = 0, stdin: str = "", says: str = "") -> Run:
        """Time a command, and insist on its exit code and on some of what it prints."""
        start = time.perf_counter()
        done = subprocess.run(
            command, cwd=self.repo, env=self.env, input=stdin, capture_output=True, encoding="utf-8"
        )
        seconds, printed = time.perf_counter() - start, done.stdout + done.stderr
        assert done.returncode == code and says in printed, f"{command}: exit {done.returncode}\n{printed}"
        return Run(done.stdout, seconds)

    def write(self, name: str, text: str) -> Path:
        """`name` is relative to the stage's folder."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
        return path

    def converse(self, command: Sequence[str], until: Callable[[], bool]) -> None:
        """Run an interactive session on a terminal of its own, for a user who has been through onboarding."""
        onboarded = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [DUMMY_KEY[-20:]], "rejected": []},
            "projects": {str(self.repo): {"hasTrustDialogAccepted": True}},
        }
        self.write("home/.claude.json", json.dumps(onboarded))
        screen, tty = pty.openpty()
        termios.tcsetwinsize(tty, (60, 160))
        Thread(target=_drain, args=(screen,), daemon=True).start()
        start = time.time()
        with subprocess.Popen(
            command, cwd=self.repo, env=self.env, stdin=tty, stdout=tty, stderr=tty, start_new_session=True
        ) as session:
            os.close(tty)
            try:
                while not until():
                    last = self.api.requests[-1] if self.api.requests else None
                    silence = time.time() - (last.time if last else start)
                    assert silence < _STUCK_AFTER_SECONDS, (
                        f"{command} is stuck at {last and last.body['messages'][-1]}"
                    )
                    time.sleep(0.1)
                time.sleep(1)  # a wake-up that came late would count too
            finally:
                session.terminate()


@contextmanager
def staged(files: int = 20) -> Iterator[Stage]:
    """A stage whose repository has one commit of `files` files, the same ones every time."""
    with tempfile.TemporaryDirectory(prefix="bench-") as folder, ScriptedApi() as api:
        stage = Stage(Path(folder).resolve(), api)
        stage.write("home/.gitconfig", "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n")
        stage.repo.mkdir()
        stage.run("git", "init", "--initial-branch=main")
        stage.run("git", "fast-import", stdin="".join(_first_commit(files)))
        stage.run("git", "reset", "--hard")
        time.sleep(1)  # git rereads every file that is as young as its index
        stage.run("git", "status")
        yield stage


def medians(*contenders: Callable[[], float], rounds: int) -> list[float]:
    """They take turns, so that a change in the machine's load hits all. A first round warms the caches."""
    times = [[contender() for contender in contenders] for _ in range(rounds + 1)]
    return [median(column) for column in zip(*times[1:], strict=True)]


def _first_commit(files: int) -> Iterator[str]:
    rng = random.Random(files)
    yield "commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\ndata 5\nStart\n"
    for number in range(files):
        text = "".join(f"value_{line} = {rng.getrandbits(60)}\n" for line in range(rng.randint(1, 40)))
        path = f"src/part{number // 1000}/module{number // 25}/file{number}.py"
        yield f"M 644 inline {path}\ndata {len(text)}\n{text}\n"


def _drain(screen: int) -> None:
    with suppress(OSError), open(screen, "rb", buffering=0) as output:  # Linux ends a terminal with EIO
        while output.read(65536):
            pass
