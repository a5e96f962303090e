"""A program that runs root's shell command with no more rights than a check has. It imports nothing of ours.

The client's sandbox lets root ignore file modes. It also mounts /proc afresh, where root can set
`kernel.core_pattern` and the like, and forbids further mounts. That leaves Landlock, if the kernel has it.
"""

import ctypes
import os
import signal
import struct
import sys

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = 1
_DROP_CAPABILITY, _IGNORE_FILE_MODES = 24, 1  # PR_CAPBSET_DROP, CAP_DAC_OVERRIDE
_WRITE_FILE, _MOVE_BETWEEN_FOLDERS = 1 << 1, 1 << 13  # the second is refused unless a rule grants it


def close_proc() -> None:
    call, rights = ctypes.CDLL(None).syscall, _WRITE_FILE | _MOVE_BETWEEN_FOLDERS
    ruleset = call(_CREATE_RULESET, struct.pack("Q", rights), ctypes.c_size_t(8), 0)
    if ruleset < 0:
        return
    for entry in os.scandir("/"):
        if entry.name != "proc" and entry.is_dir(follow_symlinks=False):
            call(_ADD_RULE, ruleset, _PATH_BENEATH, struct.pack("=Qi", rights, os.open(entry, os.O_PATH)), 0)
    call(_RESTRICT_SELF, ruleset, 0)


if __name__ == "__main__":
    ctypes.CDLL(None).prctl(_DROP_CAPABILITY, _IGNORE_FILE_MODES, 0, 0, 0)
    close_proc()
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(sys.argv[1], sys.argv[1:])
