"""Tell sessions what this repository's workers really have."""

from launcher.rules.catalog import Catalog
from launcher.rules.config import Access, Config
from launcher.rules.roles import Role
from launcher.wording import cut, listing

_MOST_DESCRIBED = 20
_MOST_NAMED = 100


def for_a_lead(config: Config, catalog: Catalog) -> str:
    """What the protocol, which is the same everywhere, cannot say. Empty if there is nothing."""
    facts = []
    if config.check:
        facts.append(f"The common check `{config.check}` runs on every merged result.")
    if config.setup:
        facts.append(
            f"`{config.setup}` prepares each worktree, and runs again when a unit changes a manifest."
        )
    facts += filter(None, [what_is_open(config.sandbox), _own_roles(catalog)])
    return "\n\n".join(["## In this repository", *facts]) if facts else ""


def _own_roles(catalog: Catalog) -> str:
    folders = (catalog.own, catalog.client)
    names = {folder.written_name(path) for folder in folders for path in folder.files}
    own = sorted(name for name in names if name and not catalog.packaged.find(name))
    if len(own) > _MOST_DESCRIBED:
        return f"A unit can also take one of these roles: {listing(own, _MOST_NAMED)}."
    roles = [role for role in map(catalog.find, own) if isinstance(role, Role) and role.protocol is None]
    lines = [
        f"- `{role.name}` ({role.model}): {cut(' '.join(role.description.split()), 200)}" for role in roles
    ]
    return "\n".join(["A unit can also take one of these roles:", *lines]) if lines else ""


def what_is_open(access: Access) -> str:
    opened = [*access.hosts, *(f"localhost:{port}" for port in access.local_ports)]
    opened += [f"{path} (read only)" for path in access.readable]
    opened += access.writable
    if not opened:
        return ""
    return f"Whatever else is said, the user has opened these to workers and checks: {', '.join(opened)}"
