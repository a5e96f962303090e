"""A system call filter against the sockets that neither a mount nor a private network confines."""

import errno
import platform
import struct
from dataclasses import dataclass


@dataclass(frozen=True)
class Machine:
    audit_arch: int
    socket: int


MACHINES = {"x86_64": Machine(0xC000003E, 41), "aarch64": Machine(0xC00000B7, 198)}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x15, 0x35, 0x06
_NUMBER, _ARCH, _DOMAIN = 0, 4, 16  # offsets in the kernel's `seccomp_data`
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EPERM
_X32, _IO_URING_SETUP = 0x40000000, 425
_AF_UNIX, _AF_VSOCK = 1, 40


def program(*, unix_sockets: bool) -> bytes:
    """Classic BPF, as `bwrap --seccomp` reads it. A jump names its label, or None for the next line."""
    machine = MACHINES[platform.machine()]
    lines: list[tuple[str | None, int, int, str | None, str | None]] = [
        (None, _LOAD, _ARCH, None, None),
        (None, _IF_EQUAL, machine.audit_arch, None, "refuse"),  # other ABIs number their calls otherwise
        (None, _LOAD, _NUMBER, None, None),
        (None, _IF_AT_LEAST, _X32, "refuse", None),
        (None, _IF_EQUAL, _IO_URING_SETUP, "refuse", None),  # it opens sockets without `socket`
        (None, _IF_EQUAL, machine.socket, None, "allow"),
        (None, _LOAD, _DOMAIN, None, None),
        (None, _IF_EQUAL, _AF_UNIX, "allow" if unix_sockets else "refuse", None),
        (None, _IF_EQUAL, _AF_VSOCK, "refuse", "allow"),
        ("allow", _RETURN, _ALLOW, None, None),
        ("refuse", _RETURN, _REFUSE, None, None),
    ]
    places = {line[0]: index for index, line in enumerate(lines)}
    return b"".join(
        struct.pack("HBBI", code, *(places[label] - index - 1 if label else 0 for label in jumps), value)
        for index, (_, code, value, *jumps) in enumerate(lines)
    )
