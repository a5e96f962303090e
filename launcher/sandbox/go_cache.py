"""A program for Go's GOCACHEPROG: the private build cache, with the user's own behind it.

Only a check on the base is given it. What that check needs is copied, and so becomes part of the warm build,
while the rest of the user's cache stays out of every worker's sight. It imports nothing of ours.
"""

import base64
import json
import os
import sys
import tempfile
import time
from pathlib import Path


def entry(cache: Path, id: str, kind: str) -> Path:
    return cache / id[:2] / f"{id}-{kind}"


def write(path: Path, content: bytes) -> None:
    """Whole or not at all, since several `go` commands may run at once."""
    path.parent.mkdir(parents=True, exist_ok=True)
    descriptor, draft = tempfile.mkstemp(dir=path.parent)
    with open(descriptor, "wb") as file:
        file.write(content)
    os.replace(draft, path)


def put(private: Path, action: str, output: str, content: bytes) -> Path:
    """In the format of Go's own cache, which later commands read without this program."""
    write(entry(private, output, "d"), content)
    write(
        entry(private, action, "a"), f"v1 {action} {output} {len(content):20} {time.time_ns():20}\n".encode()
    )
    return entry(private, output, "d")


def get(private: Path, users: Path, action: str) -> dict[str, object]:
    for cache in (private, users):
        try:
            _, _, output, size, _ = entry(cache, action, "a").read_text().split()
            if cache is users:
                put(private, action, output, entry(users, output, "d").read_bytes())
        except (OSError, ValueError):
            continue
        found = entry(private, output, "d")
        if found.is_file() and found.stat().st_size == int(size):
            output_id = base64.b64encode(bytes.fromhex(output)).decode()
            return {"OutputID": output_id, "Size": int(size), "DiskPath": str(found)}
    return {"Miss": True}


def serve(private: Path, users: Path) -> None:
    lines = (json.loads(line) for line in sys.stdin if line.strip())
    print(json.dumps({"ID": 0, "KnownCommands": ["get", "put"]}), flush=True)
    for request in lines:
        action = base64.b64decode(request["ActionID"]).hex()
        if request["Command"] == "get":
            answer = get(private, users, action)
        else:
            content = base64.b64decode(next(lines)) if request.get("BodySize") else b""
            output = base64.b64decode(request["OutputID"]).hex()
            answer = {"DiskPath": str(put(private, action, output, content))}
        print(json.dumps({"ID": request["ID"], **answer}), flush=True)


if __name__ == "__main__":
    serve(Path(os.environ["GOCACHE"]), Path(sys.argv[1]))
