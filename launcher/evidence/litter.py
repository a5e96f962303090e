"""What version control, file managers and an open Word window leave behind. It is nobody's source."""

_NAMES = {".git", ".hg", ".svn", "__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"}
_PREFIXES = ("~$", "._")


def is_litter(name: str) -> bool:
    return name in _NAMES or name.startswith(_PREFIXES)
