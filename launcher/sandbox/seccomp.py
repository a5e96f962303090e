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


@dataclass(frozen=True)
class _Instruction:
    """Of classic BPF. A test goes on to the label `then` or `otherwise`, or else to the next instruction."""

    code: int
    value: int
    then: str | None = None
    otherwise: str | None = None
    label: str | None = None


def program(*, unix_sockets: bool) -> bytes:
    """As `bwrap --seccomp` reads it."""
    machine = MACHINES[platform.machine()]
    return _assemble(
        _Instruction(_LOAD, _ARCH),
        _Instruction(_IF_EQUAL, machine.audit_arch, otherwise="refuse"),  # other ABIs number calls otherwise
        _Instruction(_LOAD, _NUMBER),
        _Instruction(_IF_AT_LEAST, _X32, then="refuse"),
        _Instruction(_IF_EQUAL, _IO_URING_SETUP, then="refuse"),  # it opens sockets without `socket`
        _Instruction(_IF_EQUAL, machine.socket, otherwise="allow"),
        _Instruction(_LOAD, _DOMAIN),
        _Instruction(_IF_EQUAL, _AF_UNIX, then="allow" if unix_sockets else "refuse"),
        _Instruction(_IF_EQUAL, _AF_VSOCK, then="refuse", otherwise="allow"),
        _Instruction(_RETURN, _ALLOW, label="allow"),
        _Instruction(_RETURN, _REFUSE, label="refuse"),
    )


def _assemble(*instructions: _Instruction) -> bytes:
    labels = [instruction.label for instruction in instructions]

    def skipped(label: str | None, start: int) -> int:
        return labels.index(label) - start - 1 if label else 0

    code = b""
    for index, each in enumerate(instructions):
        code += struct.pack(
            "HBBI", each.code, skipped(each.then, index), skipped(each.otherwise, index), each.value
        )
    return code
