"""Run the programs that sign a worker's client in as the launcher's children, rather than the client's.

On Linux the client has a mount namespace, to see its worktree where its commands do. In there no program can
gain a privilege, so sudo, a snap or a password manager's setgid helper would fail.
"""

import json
import os
import secrets
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from launcher.client.options import Options
from launcher.client.sign_in import CLOUD_PROGRAMS, aws_config_through, helpers_through
from launcher.sandbox import run_outside
from launcher.sandbox.serving import serving

_RUN_OUTSIDE = shlex.join([sys.executable, "-IS", run_outside.__file__])


def signing_in_outside(client: Options, users: Mapping[str, str], folder: Path, stack: ExitStack) -> Options:
    """`client`, with its sign-in led through the launcher. `users` is the user's own environment."""
    env = {**_aws_config(users, folder), **_cloud_programs(client.env["PATH"], folder)}
    helpers = helpers_through(_outside, client.settings)
    if not (env or helpers):
        return client
    # Only the client has the password, in its environment, and no command sees that.
    name, password = f"launch-{secrets.token_hex()}", secrets.token_hex()
    restored = {variable: users.get(variable) for variable in (*client.env, *env)}
    stack.enter_context(serving(_Runner(password, restored).serve, f"\0{name}"))
    env[run_outside.VARIABLE] = f"{name} {password}"
    return client + Options(settings=helpers, env=env)


def _outside(command: str) -> str:
    return f"{_RUN_OUTSIDE} /bin/sh -c {shlex.quote(command)}"


def _aws_config(users: Mapping[str, str], folder: Path) -> dict[str, str]:
    config = aws_config_through(_outside, users)
    if config is None:
        return {}
    copy = folder / "aws-config"
    copy.write_bytes(os.fsencode(config))
    return {"AWS_CONFIG_FILE": str(copy)}


def _cloud_programs(path: str, folder: Path) -> dict[str, str]:
    """Stand-ins, first on the client's PATH."""
    installed = {name: real for name in CLOUD_PROGRAMS if (real := shutil.which(name, path=path))}
    if not installed:
        return {}
    stand_ins = folder / "cloud"
    stand_ins.mkdir()
    for name, real in installed.items():
        script = f'#!/bin/sh\nexec {_RUN_OUTSIDE} {shlex.quote(real)} "$@"\n'
        (stand_ins / name).write_bytes(os.fsencode(script))
        (stand_ins / name).chmod(0o700)
    return {"PATH": f"{stand_ins}{os.pathsep}{path}"}


@dataclass(frozen=True)
class _Runner:
    password: str
    restored: Mapping[str, str | None]
    """The user's value of each variable that launch has set for the client."""

    def serve(self, connection: socket.socket) -> None:
        with ExitStack() as stack:
            outputs = socket.recv_fds(connection, 1, 2)[1]
            for descriptor in outputs:
                stack.callback(os.close, descriptor)
            request = json.loads(connection.makefile().readline())
            if not secrets.compare_digest(str(request["password"]).encode(), self.password.encode()):
                return
            env = {
                name: value for name, value in (request["env"] | self.restored).items() if value is not None
            }
            stdout, stderr = outputs
            helper = subprocess.Popen(
                request["argv"],
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        threading.Thread(target=_end_when_abandoned, args=(helper, connection), daemon=True).start()
        connection.sendall(b"%d\n" % helper.wait())


def _end_when_abandoned(helper: subprocess.Popen[bytes], connection: socket.socket) -> None:
    """The client gives up on a helper that is slow, and may itself be stopped."""
    with suppress(OSError):
        connection.recv(1)
    if helper.returncode is None:
        with suppress(OSError):
            os.killpg(helper.pid, signal.SIGTERM)
