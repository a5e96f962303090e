from launcher.repo.git import Repo
from launcher.rules import load_rules
from tests.support import PROJECT


def agent(name, header="", body="You help."):
    return f"---\nname: {name}\ndescription: Helps.\n{header}\n---\n{body}\n"


def own_rules(protocol=None):
    """The files that give a repository rules of its own."""
    paths = ("protocol/dispatch.md", "agents/coordinator.md", "agents/manager.md")
    files = {path: (PROJECT / path).read_text() for path in paths}
    return files if protocol is None else files | {"protocol/dispatch.md": protocol}


def rules_of(checkout):
    return load_rules(Repo.find(checkout.path))
