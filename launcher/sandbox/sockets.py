"""What listens on this machine."""

import os
import re
import subprocess
import sys
from pathlib import Path


def unix_sockets() -> list[Path]:
    """On Linux, a read-only mount does not stop a connection to one of these."""
    if sys.platform != "linux":
        return []
    rows = [line.split(None, 7) for line in Path("/proc/net/unix").read_bytes().splitlines()]
    return [Path(os.fsdecode(row[7])) for row in rows if len(row) == 8 and row[7].startswith(b"/")]


def listening_ports() -> set[int]:
    if sys.platform == "linux":
        tables = "".join(table.read_text() for table in Path("/proc/net").glob("tcp*"))
        return {int(port, 16) for port in re.findall(r":([0-9A-F]{4}) 0+:0000 0A", tables)}
    table = subprocess.run(["/usr/sbin/netstat", "-anp", "tcp"], capture_output=True, text=True).stdout
    return {int(port) for port in re.findall(r"\.(\d+) +\S+ +LISTEN", table)}
