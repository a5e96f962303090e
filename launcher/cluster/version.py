"""Members exchange launch's own objects, and trust each other's sandbox, so all must run the same code."""

import hashlib
from functools import cache
from importlib.metadata import version
from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


@cache
def own_version() -> str:
    """Two clones can bear one version number, so it has a digest of the source too."""
    digest = hashlib.sha256()
    for name in sorted(str(file.relative_to(_PACKAGE)) for file in _PACKAGE.rglob("*.py")):
        if not name.startswith("data/"):  # only a wheel has that folder
            digest.update((_PACKAGE / name).read_bytes())
    return f"launch {version('git-launch')}+{digest.hexdigest()[:8]}, Dask {version('distributed')}"
