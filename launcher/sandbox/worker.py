"""The policy as flags and settings of a worker's client."""

import os
import shlex
import sys
from collections.abc import Collection
from pathlib import Path

from launcher.client.options import Json, Options
from launcher.rules import Access, Role
from launcher.sandbox.policy import Mode, Policy
from launcher.sandbox.programs import program, script

_LEAN = ("Read", "Edit", "Write", "Bash")
_SAFE = (*_LEAN, "Grep", "Glob", "NotebookEdit", "WebFetch", "WebSearch")
_WRITABLE_BY_DEFAULT = ("~/.npm/_logs", "/tmp/claude")


def tools(role: Role) -> list[str]:
    return [tool for tool in (_LEAN if role.tools is None else _SAFE) if role.may_use(tool)]


def unattended(role: Role, worktree: Path, deny: list[str]) -> Options:
    """The role's tools, inside the worktree, with nobody to ask."""
    given = tools(role)
    return Options(
        ("--add-dir", str(worktree), "--tools", ",".join(given), "--permission-mode", "acceptEdits"),
        {
            "permissions": {
                "allow": [tool for tool in given if tool in ("Bash", "WebSearch")],
                "deny": deny,
            }
        },
        {
            "CLAUDE_CODE_ADDITIONAL_DIRECTORIES_CLAUDE_MD": "1",
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
            "CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS": "1",
        },
    )


def surroundings(worktree: Path, access: Access) -> Options:
    """In place of the client's own account: 1.7 kB that advises commits, which a worker cannot make."""
    text = script("surroundings.md").format(worktree=worktree, platform=sys.platform)
    if opened := [*access.hosts, *(f"localhost:{port}" for port in access.local_ports)]:
        text += script("opened.md").format(opened=", ".join(opened))
    return Options(("--append-system-prompt", text), env={"CLAUDE_CODE_DISABLE_ENVIRONMENT_INFO": "1"})


def fetch_hook(gate_port: int) -> Options:
    hook = {"type": "http", "url": f"http://127.0.0.1:{gate_port}/fetch", "onFailure": "block"}
    return Options(settings={"hooks": {"PreToolUse": [{"matcher": "WebFetch", "hooks": [hook]}]}})


def as_root(scratch: Path) -> Options:
    """The client's sandbox leaves root more rights than the policy gives."""
    python = [os.path.realpath(sys.executable), "-I", "-S", "-c", script("as_root.py")]
    prefix = scratch / "prefix"
    prefix.write_text(f'#!/bin/sh\nexec {shlex.join([*python, program("bash"), "-c"])} "$1"\n')
    prefix.chmod(0o700)
    return Options(env={"CLAUDE_CODE_SHELL_PREFIX": str(prefix)})


def sandboxed(
    policy: Policy,
    *,
    git_dir: Path,
    secrets: Collection[str],
    gate_port: int | None,
    local_ports: bool,
) -> Options:
    def named(mode: Mode) -> list[str]:
        return list(map(str, policy.having(mode)))

    network: Json = {"allowedDomains": [], "strictAllowlist": True}
    if gate_port:
        network |= {"httpProxyPort": gate_port, "socksProxyPort": gate_port}
    if local_ports and sys.platform == "darwin":
        network["allowLocalBinding"] = True
    sandbox = {
        "enabled": True,
        "failIfUnavailable": True,
        "autoAllowBashIfSandboxed": True,
        "allowUnsandboxedCommands": False,
        "network": network,
        "filesystem": {
            "denyRead": named(Mode.HIDDEN),
            "allowRead": named(Mode.READABLE),
            "allowWrite": named(Mode.WRITABLE),
            # The client would open the shared git folder, and with it every ref.
            "denyWrite": [*named(Mode.READ_ONLY), str(git_dir), *_WRITABLE_BY_DEFAULT],
        },
        "credentials": {
            "preset": "none",  # the policy covers the client's list, which costs 1.5 kB a request
            "files": [{"path": path, "mode": "mask"} for path in named(Mode.EMPTY)],
            "envVars": [{"name": name, "mode": "deny"} for name in secrets],
        },
    }
    return Options(settings={"sandbox": sandbox})
