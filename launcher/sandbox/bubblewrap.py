"""The policy on Linux."""

import os
from pathlib import Path

from launcher.sandbox import seccomp
from launcher.sandbox.policy import Mode, Policy
from launcher.sandbox.programs import program, relays

PROXY_PORT = 3128
"""Where the gate is found inside a private network: here as in the client's sandbox."""

_DIES_WITH_US = ("--unshare-pid", "--proc", "/proc", "--die-with-parent")
_KERNEL_SETTINGS = ("--ro-bind", "/proc/sys", "/proc/sys")  # root needs no capability to write them


def confine(policy: Policy, scratch: Path, network: Path | bool = False) -> list[str]:
    """The words to put before a command. `network` is all or none, or the socket of a gate."""
    filter_file = scratch / "seccomp"
    if not filter_file.exists():
        filter_file.write_bytes(seccomp.program())
    start = ["/bin/sh", "-c", 'exec "$@" 9<"$0"', str(filter_file), program("bwrap")]
    start += ["--unshare-user-try", *([] if network is True else ["--unshare-net"])]
    if isinstance(network, Path):
        # The relay needs a Unix socket, so it runs a level outside the filter, out of the command's sight.
        relay = relays({PROXY_PORT: f"UNIX-CONNECT:{network}"}) + 'exec "$@"'
        start += ["--dev-bind", "/", "/", *_DIES_WITH_US, program("bash"), "-c", relay, "-", program("bwrap")]
    limits = ["--seccomp", "9", "--cap-drop", "ALL", "--new-session", "--unshare-ipc", "--unshare-uts"]
    return [*start, *limits, *_mounts(policy, scratch), *_DIES_WITH_US, *_KERNEL_SETTINGS, "--"]


def _mounts(policy: Policy, scratch: Path) -> list[str]:
    mounts, emptied = ["--ro-bind", "/", "/", "--dev", "/dev"], []
    for path, mode in policy.paths:
        if mode is Mode.EMPTY:
            (scratch / "empty").touch()
            mounts += ["--ro-bind", str(scratch / "empty"), str(path)]
        elif mode is not Mode.HIDDEN:
            mounts += ["--bind" if mode is Mode.WRITABLE else "--ro-bind-try", str(path), str(path)]
        elif path.is_dir():
            mounts += ["--tmpfs", str(path)]
            emptied += ["--remount-ro", str(path)]  # last, as mounts inside it need their folders made
        else:
            mounts += ["--ro-bind", os.devnull, str(path)]
    links = [word for link, target in policy.links for word in ("--symlink", target, str(link))]
    return mounts + links + emptied
