"""The sandbox on Linux: an empty root, with just the view mounted into it."""

import os
import pwd
from collections.abc import Callable
from pathlib import Path

from launcher.sandbox import seccomp
from launcher.sandbox.programs import program
from launcher.sandbox.view import Mode, View

PROXY_PORT = 3128
"""Where the proxy is found inside a private network."""

_TEMPORARY = ("/tmp", "/var/tmp")
_ISOLATION = (
    *("--unshare-user-try", "--unshare-pid", "--unshare-ipc", "--unshare-uts"),
    *("--cap-drop", "ALL", "--new-session", "--die-with-parent", "--seccomp", "9"),
)
# Root needs no capability to write the kernel's settings.
_KERNEL = ("--dev", "/dev", "--proc", "/proc", "--ro-bind", "/proc/sys", "/proc/sys")


def confine(
    view: View, seen: Callable[[Path], Path], own: Path, tmp: Path, home: Path, *, network: bool
) -> list[str]:
    """The words to put before a command. `own` is a folder for the files that they name."""
    # The machine's network includes its abstract Unix sockets, which no mount hides.
    (own / "seccomp").write_bytes(seccomp.program(unix_sockets=not network))
    (own / "passwd").write_text(_accounts(seen(home)))
    (own / "empty").touch()
    words = ["/bin/sh", "-c", 'exec "$@" 9<"$0"', str(own / "seccomp"), program("bwrap"), *_ISOLATION]
    if not network:
        words.append("--unshare-net")
    mounts, to_seal = _mounts(view, seen, own / "empty")
    temporary, skeletons = _temporary_folders(view, seen, tmp)
    words += [
        *temporary,
        *mounts,
        "--ro-bind",
        str(own / "passwd"),
        os.path.realpath("/etc/passwd"),
        *_KERNEL,
    ]
    for folder in (*to_seal, *skeletons, "/"):  # last, as mounts inside them need their folders made
        words += ["--remount-ro", str(folder)]
    return [*words, "--"]


def show_at(real: Path, seen: Path, cwd: Path) -> list[str]:
    """The words that start a program unconfined, but with `real` mounted at `seen`."""
    seen.mkdir(exist_ok=True)
    # bubblewrap stays as the program's parent, and must not end first when their group is told to stop.
    deaf = ["/bin/sh", "-c", 'trap "" INT TERM; exec "$@"', "sh"]
    mounts = ["--dev-bind", "/", "/", "--bind", str(real), str(seen), "--chdir", str(cwd)]
    return [*deaf, program("bwrap"), *mounts, "--"]


def _mounts(view: View, seen: Callable[[Path], Path], empty: Path) -> tuple[list[str], list[Path]]:
    modes = dict.fromkeys(view.folders_to_pin(), Mode.WRITABLE) | view.modes
    words, emptied = [], []
    for path in sorted(modes, key=lambda path: seen(path).parts):
        if modes[path] is Mode.WRITABLE:
            words += ["--bind", str(path), str(seen(path))]
        elif modes[path] is not Mode.HIDDEN:
            words += ["--ro-bind-try", str(path), str(seen(path))]
        elif path.is_dir():
            words += ["--tmpfs", str(seen(path))]
            emptied.append(seen(path))
        else:
            words += ["--ro-bind", str(empty), str(seen(path))]
    for link, target in view.links.items():
        words += ["--symlink", target, str(seen(link))]
    return words, emptied


def _temporary_folders(view: View, seen: Callable[[Path], Path], tmp: Path) -> tuple[list[str], list[Path]]:
    """A private /tmp. The way to anything mounted below it is sealed, so that no command can bend it."""
    words, skeletons = [], set()
    mounted = [str(seen(path)) for path in view.modes]
    for folder in _TEMPORARY:
        words += ["--bind", str(tmp), folder]
        below = [path.removeprefix(f"{folder}/") for path in mounted if path.startswith(f"{folder}/")]
        skeletons |= {Path(folder, name) for name in {path.partition("/")[0] for path in below}}
    skeletons -= view.modes.keys()
    for skeleton in skeletons:
        words += ["--tmpfs", str(skeleton)]
    return words, list(skeletons)


def _accounts(home: Path) -> str:
    """Java takes HOME from here. And an account that a directory service holds could not be looked up."""
    lines = Path("/etc/passwd").read_text(errors="replace")
    try:
        name = pwd.getpwuid(os.getuid()).pw_name
    except KeyError:
        name = "user"
    return f"{name}:x:{os.getuid()}:{os.getgid()}::{home}:/bin/sh\n{lines}"
