"""Records with few arguments, and the real client with none of the launcher around it."""

import json
import os
import subprocess

from launcher.client.transcript_files import folder_name
from launcher.ledger.records import AttemptRecord, BatchRecord, ProtocolRecord


def batch(id, **fields):
    return BatchRecord(id, "/checkout", "base", "tip", "v1", **fields)


def attempt(unit, number=1, batch="b", role="sonnet-worker", session="w", **fields):
    return AttemptRecord(batch, unit, number, role, session, "start", **fields)


def protocol(version, text="Rules.", **limits):
    return ProtocolRecord(version, "dispatch", text, text, limits)


def select(repo, query, *options):
    return json.loads(repo.launch("audit", *options, "--json", "--sql", query).stdout)


def transcripts(home, cwd):
    return home / ".claude" / "projects" / folder_name(cwd)


def claude(cwd, *prompts, args=()):
    """Give the client each prompt in turn, and return its results."""
    command = [os.environ["LAUNCH_CLAUDE"], "-p", "--verbose", "--allowedTools", "Bash,Agent", *args]
    command += ["--input-format", "stream-json", "--output-format", "stream-json"]
    results = []
    with subprocess.Popen(command, cwd=cwd, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        for prompt in prompts:
            line = {"type": "user", "message": {"role": "user", "content": prompt}}
            client.stdin.write(json.dumps(line).encode() + b"\n")
            client.stdin.flush()
            results.append(
                next(event for event in map(json.loads, client.stdout) if event["type"] == "result")
            )
        client.communicate()
    return results


def seen_by(requests):
    """What the API reported, in the shape of `TOTALS`."""
    kinds = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
    names = ("input", "output", "reads", "writes")
    return [{name: sum(r.usage[kind] for r in requests) for name, kind in zip(names, kinds, strict=True)}]


TOTALS = """
    SELECT sum(input_tokens) AS input, sum(output_tokens) AS output, sum(cache_read_tokens) AS reads,
        sum(cache_write_5m_tokens + cache_write_1h_tokens) AS writes
    FROM sessions
"""
