"""The sandbox on macOS, which can refuse a path or a port but cannot make a private one."""

import os
from collections.abc import Collection
from pathlib import Path

from launcher.sandbox.programs import script
from launcher.sandbox.view import Mode, View

# A rule about one operation, such as file-read-data, beats even a later one about its family. These
# must override each other, so they name only families.
_RULES = {
    Mode.READABLE: "(allow file-read* {0})",
    Mode.WRITABLE: "(allow file-read* file-write* network-bind network-inbound network-outbound {0})",
    Mode.READ_ONLY: "(deny file-write* {0})",
    Mode.HIDDEN: "(deny file-read* file-write* network-outbound {0})",
}
_SHARED_TMP = (Path("/private/tmp"), Path("/private/var/tmp"))
# Programs look at each folder and link on the way to a path. A hidden file must look absent, though: Yarn
# and Cargo search the folders above the worktree for settings, and give up at one that they cannot open.
_ON_THE_WAY = '(allow file-read-metadata (vnode-type DIRECTORY) (vnode-type SYMLINK) (subpath "/dev"))'


def confine(view: View, closed_ports: Collection[int], *, network: bool) -> list[str]:
    """The words to put before a command. The last matching rule wins, and paths go in as parameters."""
    rules = [script("seatbelt.sb")]
    parameters: list[str] = []

    def name(path: Path) -> str:
        parameters.append(f"-DP{len(parameters)}={path}")
        return f'(param "P{len(parameters) - 1}")'

    # A command may add to /tmp, but what others have put there is not its business.
    for path in (path for folder in _SHARED_TMP for path in folder.glob("*")):
        rules.append(_RULES[Mode.HIDDEN].format(f"(subpath {name(path)})"))
    for path, mode in view.modes.items():
        rules.append(_RULES[mode].format(f"(subpath {name(path)})"))
    rules.append(_ON_THE_WAY)
    for folder in view.having(Mode.WRITABLE):  # git and ls look at a denied file there too
        rules.append(f"(allow file-read-metadata (subpath {name(folder)}))")
    for folder in sorted(view.folders_to_pin()):
        rules.append(f"(deny file-write-unlink (literal {name(folder)}))")
    if network:
        rules.append(script("seatbelt-network.sb"))
    else:
        rules += [f'(deny network-outbound (remote ip "localhost:{port}"))' for port in sorted(closed_ports)]
    return ["/usr/bin/sandbox-exec", *parameters, "-p", "\n".join(rules)]


def variables(home: Path, tmp: Path) -> dict[str, str]:
    """Java and clang ask the system for these folders, and are given ones that all programs share."""
    java = [os.environ.get("JAVA_TOOL_OPTIONS", ""), f"'-Duser.home={home}'", f"'-Djava.io.tmpdir={tmp}'"]
    java.append("-Djava.net.preferIPv4Stack=true")  # to Seatbelt, ::ffff:127.0.0.1 is not localhost
    return {
        "JAVA_TOOL_OPTIONS": " ".join(java).strip(),
        "CLANG_MODULE_CACHE_PATH": str(home / ".cache/clang"),
    }
