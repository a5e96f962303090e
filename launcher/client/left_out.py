"""What a lead's client has from the user's set-up, and a worker's does not."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from launcher.client.mcp_servers import servers_of
from launcher.client.project_hooks import project_hooks
from launcher.client.restricted import variables_left_out
from launcher.client.user_settings import user_settings
from launcher.client.worker import SAFE_TOOLS
from launcher.rules import Role
from launcher.wording import listing


def left_out(roles: Iterable[Role], checkout: Path) -> list[str]:
    """One sentence for each thing, with the roles that it concerns unless that is all of them."""
    settings = user_settings(checkout)
    workers = [role for role in roles if role.protocol is None]
    for_all = variables_left_out(settings)
    for file in settings:
        for_all += [f"the plugin {name}" for name, is_on in file.get("enabledPlugins", dict).items() if is_on]

    concerned: defaultdict[str, list[str]] = defaultdict(list)
    for role in workers:
        for thing in (
            *project_hooks(settings, role).left_out,
            *servers_of(role, checkout).left_out,
            *_tools(role),
        ):
            concerned[thing].append(role.name)
    sentences = [f"workers do not get {thing}" for thing in for_all]
    for thing, names in concerned.items():
        which = "" if len(set(names)) == len(workers) else f" (for {listing(names, 3)})"
        sentences.append(f"workers do not get {thing}{which}")
    return list(dict.fromkeys(sentences))


def _tools(role: Role) -> Iterator[str]:
    for tool in role.tools or ():
        if tool not in (*SAFE_TOOLS, "Skill") and not tool.startswith("mcp__"):
            yield f"the tool {tool}"
