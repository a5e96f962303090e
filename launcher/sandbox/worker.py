"""Put together a worker's client: its tools, its confinement and the project's know-how."""

import http.server
import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from launcher.client import worker
from launcher.client.instructions import Instructions
from launcher.client.mcp_servers import servers_of
from launcher.client.options import Json, Options
from launcher.client.project_hooks import project_hooks
from launcher.client.skills import find_skills, skills_plugin
from launcher.client.worker_hooks import WorkerHooks
from launcher.rules import Role
from launcher.rules.surroundings import what_is_open
from launcher.sandbox.policy import Policy
from launcher.sandbox.programs import outside, program
from launcher.sandbox.serving import serving
from launcher.sandbox.view import Mode, View
from launcher.worktrees.layout import Layout


@dataclass(frozen=True)
class Confinement:
    """What a client needs to know of its shell."""

    cwd: Path
    wrapper: Sequence[str]
    """The words that start the client, so that it finds the worktree at `cwd` too."""
    prefix: Path
    """A program that runs its argument in the sandbox."""
    shared: Path
    """A folder that both the client and the sandbox can read."""
    client_tmp: Path
    variables: Mapping[str, str]
    view: View
    explain: Callable[[str], list[str]]


def worker_options(
    role: Role, policy: Policy, layout: Layout, shell: Confinement, stack: ExitStack
) -> Options:
    checkout = policy.repo.root
    skills = find_skills(checkout) if worker.may_use_skills(role) else []
    instructions = Instructions(checkout, layout.worktree, shell.cwd)
    hooks = WorkerHooks(instructions, shell.explain, policy.fetchable.admit_url, policy.fetchable.allowed)
    briefing = [worker.surroundings(shell.cwd), instructions.at_the_start()]
    if layout.sandboxed and role.may_use("Bash"):
        briefing.insert(1, what_is_open(policy.access))

    options = policy.restricted + Options(env=outside(), wrapper=tuple(shell.wrapper))
    options += worker.unattended(role, shell.cwd, has_skills=bool(skills))
    options += _file_access(policy, layout, shell)
    options += worker.shell_through(shell.prefix, program("bash"), shell.client_tmp)
    options += worker.briefed(briefing, shell.prefix.with_name("briefing.md"))
    options += hooks.options(_serve(hooks.answer, stack), {**policy.variables(), **policy.restricted.env})
    options += project_hooks(policy.settings, role).options
    options += servers_of(role, checkout).options(shell.shared, shell.variables, policy.without_secrets)
    return options + skills_plugin(skills, shell.shared)


def _file_access(policy: Policy, layout: Layout, shell: Confinement) -> Options:
    """The file tools may also read dependencies, except for what the shell cannot see there either."""
    sources = {
        path.resolve()
        for path in (*policy.sources(), layout.shadow, layout.home, shell.shared)
        if path.is_dir()
    }
    # The rule against editing a folder would also cover a worktree inside it.
    sources -= set(layout.slot.parents)
    folders = [path for path in sorted(sources) if shell.view.mode_of(path) is not Mode.HIDDEN]
    hidden = [path for path in shell.view.having(Mode.HIDDEN) if any(map(path.is_relative_to, folders))]
    return worker.may_read(list(map(layout.seen, folders)), hidden, policy.deny.rules(shell.cwd))


def _serve(answer: Callable[[Json], Json], stack: ExitStack) -> str:
    """Answer the client's hooks over HTTP. Returns the URL, which other users cannot guess."""
    secret_path = f"/{secrets.token_urlsafe()}"

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            if self.path != secret_path:
                self.send_error(404)
                return
            reply = answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, format: str, *args: object) -> None:
            pass

    listener = stack.enter_context(serving(lambda connection: Handler(connection, ("", 0), None)))  # type: ignore[arg-type]
    return f"http://127.0.0.1:{listener.getsockname()[1]}{secret_path}"
