"""The program that the doctor runs inside a sandbox. It imports nothing of ours."""

import os
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable


def temporary_files() -> None:
    subprocess.run('rm "$(mktemp)" "$(mktemp /tmp/test.XXXXXX)"', shell=True, check=True)


def unix_socket() -> None:
    path = os.path.join(tempfile.mkdtemp(), "socket")
    with socket.create_server(path, family=socket.AF_UNIX), socket.socket(socket.AF_UNIX) as client:
        client.connect(path)


def port() -> None:
    with socket.create_server(("127.0.0.1", 0)) as server:
        socket.create_connection(server.getsockname(), timeout=5).close()


def terminal() -> None:
    main, side = os.openpty()
    os.write(side, b"x")
    os.read(main, 1)


def git() -> None:
    subprocess.run("touch a && git add a && git diff --cached | grep -q 'new file'", shell=True, check=True)


def refuse(attempt: Callable[[], object]) -> None:
    try:
        attempt()
    except OSError:
        return
    raise RuntimeError("it was reached")


if __name__ == "__main__":
    file_in_home, machines_port = sys.argv[1], int(sys.argv[2])
    trials: dict[str, Callable[[], None]] = {
        "temporary files": temporary_files,
        "a socket": unix_socket,
        "a port": port,
        "a terminal": terminal,
        "git": git,
        "no HOME": lambda: refuse(lambda: os.open(file_in_home, os.O_RDONLY)),
        "no network": lambda: refuse(
            lambda: socket.create_connection(("127.0.0.1", machines_port), timeout=5)
        ),
    }
    for name, trial in trials.items():
        try:
            trial()
            print(f"{name}\tok")
        except Exception as error:
            print(f"{name}\t{error}")
