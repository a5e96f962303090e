"""Have the launcher run this program's arguments as a command, with this program's output and variables.

A worker's client calls it for its sign-in helpers: see `sign_in`. It imports nothing of ours.
"""

import json
import os
import socket
import sys

VARIABLE = "LAUNCH_OUTSIDE"
"""Holds the name of the launcher's socket, and the password that it asks for."""


def main() -> int:
    name, password = os.environ.pop(VARIABLE).split()
    request = {"password": password, "argv": sys.argv[1:], "env": dict(os.environ)}
    with socket.socket(socket.AF_UNIX) as launcher:
        launcher.connect(f"\0{name}")
        socket.send_fds(launcher, [b"\n"], [sys.stdout.fileno(), sys.stderr.fileno()])
        launcher.sendall(json.dumps(request).encode() + b"\n")
        return int(launcher.makefile().readline() or 1)


if __name__ == "__main__":
    sys.exit(main())
