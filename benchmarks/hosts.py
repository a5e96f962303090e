"""A cluster on one computer: real Dask processes, and for each host a HOME and a scripted API of its own."""

import ctypes
import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import psutil

from launcher.rehearsal.api import ScriptedApi
from launcher.rehearsal.script import Request, Script

T = TypeVar("T")

LAUNCH = (sys.executable, "-m", "launcher")
_NETWORK_NAMESPACE = 0x40000000  # CLONE_NEWNET


def wait_for(condition: Callable[[], T], seconds: float = 90) -> T:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"nothing came of {seconds} s of waiting"
        time.sleep(0.05)
    return value


@dataclass
class Host:
    name: str
    home: Path
    api: ScriptedApi
    env: dict[str, str]
    prefix: Sequence[str]
    """The words that put a command on this host."""
    started: list[subprocess.Popen[bytes]] = field(default_factory=list)

    @property
    def log(self) -> Path:
        """What the commands that were started here have said."""
        return self.home / "log"

    def run(self, *args: str | Path, cwd: Path | None = None) -> subprocess.CompletedProcess[str]:
        command = [*self.prefix, *LAUNCH, *map(str, args)]
        return subprocess.run(
            command, cwd=cwd or self.home, env=self.env, input="", capture_output=True, text=True
        )

    def start(self, *args: str | Path, cwd: Path | None = None) -> subprocess.Popen[bytes]:
        with self.log.open("ab") as log:
            process = subprocess.Popen(
                [*self.prefix, *LAUNCH, *map(str, args)],
                cwd=cwd or self.home,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=log,
                start_new_session=True,
            )
        self.started.append(process)
        return process

    def said(self, text: str) -> int:
        return self.log.read_text().count(text) if self.log.exists() else 0

    def children(self) -> list[psutil.Process]:
        """All that the running commands have started."""
        found = []
        for process in self.started:
            if process.poll() is None:
                found += psutil.Process(process.pid).children(recursive=True)
        return found

    def power_off(self) -> None:
        """Nothing gets to save anything."""
        running = [psutil.Process(each.pid) for each in self.started if each.poll() is None]
        processes = [*running, *self.children()]
        for end in (psutil.Process.suspend, psutil.Process.kill):
            for process in processes:
                with suppress(psutil.NoSuchProcess):
                    end(process)
        for each in self.started:
            each.wait()

    def shut_down(self) -> None:
        for process in self.started:
            process.terminate()
        for process in self.started:
            with suppress(subprocess.TimeoutExpired):
                process.wait(20)
        self.power_off()
        for process in self.started:
            assert process.stdout
            process.stdout.close()


def living(processes: Sequence[psutil.Process]) -> list[psutil.Process]:
    def lives(process: psutil.Process) -> bool:
        with suppress(psutil.NoSuchProcess):
            return bool(process.is_running() and process.status() != psutil.STATUS_ZOMBIE)
        return False

    return list(filter(lives, processes))


class Loopback:
    """All hosts share this computer's network, so it needs no root."""

    def address(self) -> str:
        with socket.create_server(("127.0.0.2" if sys.platform == "linux" else "127.0.0.1", 0)) as probe:
            return "{}:{}".format(*probe.getsockname())

    def add(self, name: str) -> tuple[Sequence[str], ScriptedApi]:
        return (), ScriptedApi()


class Namespaces(Loopback):
    """Each host has a network of its own, joined to the others by a switch and to nothing else."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._hosts: list[str] = []
        self._switch = self._create("switch")
        _ip(self._switch, "link add switch up type bridge")

    def address(self) -> str:
        return "10.77.0.1:8786"

    def add(self, name: str) -> tuple[Sequence[str], ScriptedApi]:
        namespace = self._create(name)
        self._hosts.append(name)
        _ip(self._switch, f"link add to-{name} up master switch type veth peer name eth0 netns {namespace}")
        _ip(namespace, f"address add 10.77.0.{len(self._hosts)}/24 dev eth0")
        _ip(namespace, "link set eth0 up")
        _ip(namespace, "link set lo up")
        with ThreadPoolExecutor(1) as thread:
            api = thread.submit(_api_in, namespace).result()
        return ("nsenter", f"--net=/run/netns/{namespace}"), api

    def cut_off(self, name: str) -> None:
        """Its packets vanish, and nobody is told. It still reaches its API."""
        _ip(self._switch, f"link set to-{name} nomaster")

    def reconnect(self, name: str) -> None:
        _ip(self._switch, f"link set to-{name} master switch")

    def _create(self, name: str) -> str:
        namespace = f"launch-{os.getpid()}-{name}"
        subprocess.run(["ip", "netns", "add", namespace], check=True)
        self._stack.callback(subprocess.run, ["ip", "netns", "delete", namespace], check=True)
        return namespace


def _ip(namespace: str, words: str) -> None:
    subprocess.run(["ip", "-n", namespace, *words.split()], check=True)


def _api_in(namespace: str) -> ScriptedApi:
    """A socket stays in the namespace of the thread that made it."""
    with open(f"/run/netns/{namespace}") as file:
        assert ctypes.CDLL(None).setns(file.fileno(), _NETWORK_NAMESPACE) == 0
    return ScriptedApi()


class Cluster:
    """The scheduler and the launcher run on `home`."""

    def __init__(self, root: Path, env: Mapping[str, str], network: Loopback, stack: ExitStack) -> None:
        self._root, self._env, self._network, self._stack = root, env, network, stack
        self.script: Script = lambda request: "Hello."
        self.hosts: dict[str, Host] = {}
        self.home = self.add("home")
        self.folder = root / "cluster"
        self.address = network.address()
        done = self.home.run("cluster", "init", self.folder, "--address", self.address)
        assert done.returncode == 0, done.stderr

    def add(self, name: str) -> Host:
        prefix, api = self._network.add(name)
        self._stack.enter_context(api).script = lambda request: self.script(request)
        home = self._root / "hosts" / name
        home.mkdir(parents=True)
        env = {**self._env, **api.env, "HOME": str(home)}
        self.hosts[name] = host = Host(name, home, api, env, prefix)
        self._stack.callback(host.shut_down)
        return host

    def serve(self) -> subprocess.Popen[bytes]:
        before = self.home.said("Listening")
        scheduler = self.home.start("cluster", "serve", self.folder)
        wait_for(lambda: self.home.said("Listening") > before)
        return scheduler

    def join(self, hosts: Sequence[Host], jobs: int) -> None:
        before = [host.said("Joined") for host in hosts]
        for host in hosts:
            host.start("cluster", "join", self.folder, "--name", host.name, "--jobs", str(jobs))
        wait_for(lambda: all(host.said("Joined") > count for host, count in zip(hosts, before, strict=True)))

    def requests(self) -> list[tuple[str, Request]]:
        """Each with the host that made it, oldest first."""
        made = [(host.name, request) for host in self.hosts.values() for request in host.api.requests]
        return sorted(made, key=lambda each: each[1].time)


@contextmanager
def on_loopback(root: Path, env: Mapping[str, str]) -> Iterator[Cluster]:
    with ExitStack() as stack:
        yield Cluster(root, env, Loopback(), stack)
