"""Keep git working where its config holds a sign-in, as on most CI services."""

import os
import re
from pathlib import Path

_SIGN_IN = re.compile(r"https?://[^/@\s]+@|((?:extraheader|token|pass(?:word)?)\s*=).*", re.IGNORECASE)


def has_sign_in(file: Path) -> bool:
    return bool(_SIGN_IN.search(_read(file)))


def global_files() -> list[Path]:
    if named := os.environ.get("GIT_CONFIG_GLOBAL"):
        return [Path(named)]
    xdg = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    return [xdg / "git/config", Path.home() / ".gitconfig"]


def stand_ins(scratch: Path) -> dict[str, str]:
    """Variables that give git the user's config without its sign-ins."""
    variables = {}
    if any(map(has_sign_in, global_files())):
        text = "\n".join(map(_read, global_files()))
        blanked = _SIGN_IN.sub(lambda found: found[1] or "https://hidden@", text)
        (scratch / "gitconfig").write_bytes(os.fsencode(blanked))
        variables["GIT_CONFIG_GLOBAL"] = str(scratch / "gitconfig")
    if (count := os.environ.get("GIT_CONFIG_COUNT", "")).isdecimal():
        variables["GIT_CONFIG_COUNT"] = count
        for number in range(int(count)):  # git fails if one is missing
            names = f"GIT_CONFIG_KEY_{number}", f"GIT_CONFIG_VALUE_{number}"
            pair = [os.environ.get(name, "") for name in names]
            variables |= zip(
                names, ["launch.hidden", ""] if _SIGN_IN.search("=".join(pair)) else pair, strict=True
            )
    return variables


def _read(file: Path) -> str:
    return os.fsdecode(file.read_bytes()) if os.path.isfile(file) and os.access(file, os.R_OK) else ""
