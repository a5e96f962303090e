"""Tell sessions what this repository's workers really have."""

from launcher.rules.config import Access


def what_is_open(access: Access) -> str:
    opened = [*access.hosts, *(f"localhost:{port}" for port in access.local_ports)]
    opened += [f"{path} (read only)" for path in access.readable]
    opened += access.writable
    if not opened:
        return ""
    return f"Whatever else is said about the sandbox, the user has opened these: {', '.join(opened)}"
