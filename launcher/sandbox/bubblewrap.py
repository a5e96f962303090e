"""The policy on Linux."""

import os
from collections.abc import Mapping
from pathlib import Path

from launcher.sandbox import seccomp
from launcher.sandbox.policy import Mode, Policy
from launcher.sandbox.programs import program, relays

PROXY_PORT = 3128
"""Where the gate is found inside a private network: here as in the client's sandbox."""

_DIES_WITH_US = ("--unshare-pid", "--proc", "/proc", "--die-with-parent")


def confine(policy: Policy, scratch: Path, replaced: Mapping[Path, Path], *, network: bool) -> list[str]:
    """The words to put before a command. With `network` it shares its parent's; else it has none."""
    filter_file = scratch / "seccomp"
    if not filter_file.exists():
        filter_file.write_bytes(seccomp.program())
    mounts, emptied = ["--ro-bind", "/", "/", "--dev", "/dev"], []
    for path, mode in policy.paths:
        if mode is not Mode.HIDDEN:
            mounts += ["--bind" if mode is Mode.WRITABLE else "--ro-bind", str(path), str(path)]
        elif path.is_dir():
            mounts += ["--tmpfs", str(path)]
            emptied += ["--remount-ro", str(path)]  # last, as mounts inside it need their folders made
        else:
            mounts += ["--ro-bind", os.devnull, str(path)]
    for path, stand_in in replaced.items():
        mounts += ["--ro-bind", str(stand_in), str(path)]
    return [
        *("/bin/sh", "-c", 'exec "$@" 9<"$0"', str(filter_file)),
        *(program("bwrap"), "--seccomp", "9", "--cap-drop", "ALL", "--new-session"),
        *("--unshare-user-try", "--unshare-ipc", "--unshare-uts", *([] if network else ["--unshare-net"])),
        *mounts,
        *emptied,
        *_DIES_WITH_US,
        "--",
    ]


def network_through(gate: Path) -> list[str]:
    """The words to put before `confine`: a private network whose one way out is the gate.

    The relay needs a Unix socket, so it runs a level outside the filter, where the command cannot see it.
    """
    start = relays({PROXY_PORT: f"UNIX-CONNECT:{gate}"}) + 'exec "$@"'
    return [
        *(program("bwrap"), "--dev-bind", "/", "/", "--unshare-net", *_DIES_WITH_US),
        *("--", program("bash"), "-c", start, "gate"),
    ]
