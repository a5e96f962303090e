"""Script a batch's sessions, run it, and read its table."""

import json
import subprocess
from dataclasses import dataclass

import tomli_w

from launcher.rehearsal.api import ScriptedApi
from launcher.rehearsal.script import bash, call, steps
from tests.support import LAUNCH, Checkout


def unit(id, **fields):
    """By default, a unit that must create `<id>.txt`."""
    fields = {"id": id, "task": f"Create {id}.txt.", "check": f"test -f {id}.txt", **fields}
    return {name: value for name, value in fields.items() if value is not None}


def does(command, report="Done."):
    return steps(bash(command), report)


def diligent(request):
    return does(f"echo {request.unit} > {request.unit}.txt")(request)


def turns(*scripts):
    """One script for each prompt that the session gets; the last repeats."""
    return lambda request: scripts[min(len(request.prompts), len(scripts)) - 1](request)


def dispatch(*units, **fields):
    return call("mcp__launch__dispatch", **({"units": list(units)} if units else {}), **fields)


def is_manager(request):
    return "You are a manager" in request.system


def cast(manager=None, lead=None, **workers):
    """Route each request: to the lead, a manager, the worker of that unit, or else a diligent worker."""

    def script(request):
        if lead and not request.unit and not request.prompts[0].startswith("# Inspection"):
            return lead(request)
        return (manager if is_manager(request) else workers.get(request.unit, diligent))(request)

    return script


class Table(dict):
    def row(self, id):
        return next(row for row in self["units"] if row["id"] == id)

    @property
    def statuses(self):
        return {row["id"]: row["status"] for row in self["units"]}


@dataclass
class Scenario:
    repo: Checkout
    api: ScriptedApi

    def plan(self, units):
        path = self.repo.path.parent / "plan.toml"
        path.write_text(tomli_w.dumps({"unit": units}))
        return path

    def run(self, units, *flags, code=0):
        return self.json("manager", "--batch", "--plan", self.plan(units), *flags, code=code)

    def goal(self, *flags, code=0):
        return self.json("manager", "--batch", "Make the files.", *flags, code=code)

    def json(self, *args, code=0):
        return Table(json.loads(self.repo.launch(*args, "--json", code=code).stdout))

    def start(self, *args):
        """`launch` in the background, in a process group of its own as a shell would put it."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*LAUNCH, *map(str, args)]
        return subprocess.Popen(command, cwd=self.repo.path, text=True, start_new_session=True, **pipes)

    def sql(self, query):
        return json.loads(self.repo.launch("audit", "--sql", query, "--json").stdout)

    def limits(self, **limits):
        """Give the repository rules of its own, with these numbers in the protocol's frontmatter."""
        self.repo.launch("init")
        path = self.repo.path / "protocol/dispatch.md"
        lines = path.read_text().splitlines()
        for name, value in limits.items():
            lines = [f"{name}: {value}" if line.startswith(f"{name}:") else line for line in lines]
        self.repo.commit({"protocol/dispatch.md": "\n".join(lines) + "\n"})

    def files(self, table):
        return set(self.repo.git("diff", "--name-only", "HEAD", table["ref"]).splitlines())

    def requests(self, id):
        return [request for request in self.api.requests if request.unit == id and not is_manager(request)]

    @property
    def manager_requests(self):
        return [request for request in self.api.requests if is_manager(request)]
