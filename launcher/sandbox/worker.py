"""Put together a worker's client: its tools, its confinement and the project's know-how."""

import http.server
import json
import os
import secrets
from collections.abc import Callable
from contextlib import ExitStack

from launcher.client import worker
from launcher.client.deny_rules import rule_about
from launcher.client.instructions import Instructions
from launcher.client.mcp_servers import servers_of
from launcher.client.options import Json, Options
from launcher.client.project_hooks import project_hooks
from launcher.client.skills import find_skills, skills_plugin
from launcher.client.worker_hooks import WorkerHooks
from launcher.rules import Role
from launcher.rules.surroundings import what_is_open
from launcher.sandbox import bubblewrap
from launcher.sandbox.entrance import Entrance
from launcher.sandbox.policy import Policy
from launcher.sandbox.programs import outside, program
from launcher.sandbox.serving import serving
from launcher.sandbox.sign_in import signing_in_outside
from launcher.sandbox.view import Mode
from launcher.worktrees.layout import Layout


def worker_options(
    role: Role,
    policy: Policy,
    layout: Layout,
    entrance: Entrance,
    explain: Callable[[str], list[str]],
    stack: ExitStack,
) -> Options:
    checkout = policy.repo.root
    skills = find_skills(checkout) if worker.may_use_skills(role) else []
    instructions = Instructions(checkout, layout.worktree, layout.cwd, entrance.view.shows)
    hooks = WorkerHooks(instructions, explain, policy.fetchable.admit_url, policy.fetchable.allowed)
    briefing = [worker.surroundings(layout.cwd), instructions.at_the_start()]
    if layout.sandboxed and role.may_use("Bash"):
        briefing.insert(1, what_is_open(policy.access))

    users_variables = {**os.environ, **policy.restricted.env}
    options = policy.restricted + Options(env=outside())
    options += worker.unattended(role, has_skills=bool(skills))
    options += _file_access(policy, layout, entrance)
    options += worker.shell_through(entrance.program, program("bash"), entrance.client_tmp)
    options += worker.briefed(briefing, entrance.program.with_name("briefing.md"))
    options += hooks.options(_serve(hooks.answer, stack), users_variables)
    options += project_hooks(policy.settings, role).options
    options += servers_of(role, checkout).options(entrance.shared, entrance.variables, policy.without_secrets)
    options += skills_plugin(skills, entrance.shared)
    if not layout.is_mounted:
        return options
    options += Options(wrapper=tuple(bubblewrap.show_at(layout.slot, layout.seen(layout.slot), layout.cwd)))
    return signing_in_outside(options, users_variables, entrance.program.parent, stack)


def _file_access(policy: Policy, layout: Layout, entrance: Entrance) -> Options:
    """The file tools may also read dependencies, except for what the shell cannot see there either."""
    wanted = [*policy.sources(), layout.shadow, layout.home, entrance.shared]
    # Not a folder above the worktree: the rule against editing it would cover the worktree too.
    real = {path.resolve() for path in wanted if path.is_dir()} - set(layout.slot.parents)
    folders = sorted(filter(entrance.view.shows, real))
    hidden = [path for path in entrance.view.having(Mode.HIDDEN) if any(map(path.is_relative_to, folders))]
    deny = [*policy.deny.rules(layout.cwd), rule_about("Edit", layout.cwd / ".git")]
    return worker.may_read(list(map(layout.seen, folders)), hidden, deny)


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
