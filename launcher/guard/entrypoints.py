"""Do the roles carry the protocol, and does the protocol name only roles that exist?"""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from launcher.errors import suggestion
from launcher.repo.trees import Tree
from launcher.rules import Rules, frontmatter
from launcher.rules.catalog import LEADS, Folder
from launcher.rules.files import Problem, line_at, line_of, loose_text
from launcher.rules.protocol import DISPATCH, REVIEW, require_filled

# Prose has no syntax for a role, so only the forms that can mean nothing else count as naming one.
_ROLE_TABLE = re.compile(r"(?im)^ *\|\W*roles?\W*\|.*\n *\|[ :|-]+\n((?: *\|.*\n?)*)")
_FIRST_CELL = re.compile(r"(?m)^ *\|([^|\n]*)")
_NAMED = re.compile(r"""`([\w-]+-worker)`|\brole `([^`\n]+)`|`([^`\n]+)` role\b|\brole ?[=:] ?"([^"\n]+)\"""")


def role_problems(rules: Rules) -> Iterator[Problem]:
    for name in LEADS:
        lead = rules.catalog.find(name)
        if isinstance(lead, Problem):
            yield lead
        elif lead and not (lead.protocol == DISPATCH and rules.protocol.text in rules.prompt(lead)):
            has = f"carries `{lead.protocol}`" if lead.protocol else "carries no protocol"
            yield Problem(
                lead.path,
                line_of(rules.catalog.own.text(lead.path), "protocol"),
                f"`{name}` {has}, so an edit of {rules.protocol.path} would not reach `launch {name}`. "
                f"Write `protocol: {DISPATCH}` in its frontmatter.",
            )
    own = rules.catalog.own
    for path in own.files:
        try:
            _require_usable(rules, own, path)
        except Problem as problem:
            yield problem


def _require_usable(rules: Rules, folder: Folder, path: str) -> None:
    role, text = folder.parse(path), folder.text(path)
    if isinstance(role, Problem):
        # A README is no role. A file that would replace a packaged role is meant as one, whatever it holds.
        replaces_a_role = rules.catalog.packaged.find(PurePosixPath(path).stem)
        if folder.written_name(path) or text.startswith("---") or replaces_a_role:
            raise role
        return
    winner = folder.find(role.name)
    if isinstance(winner, Problem):
        raise winner
    if winner and folder.files[winner.path] != folder.files[path]:
        raise folder.name_taken(role, by=winner)
    if role.protocol not in (None, DISPATCH, REVIEW) and role.name not in LEADS:
        cause = (
            f"there is no protocol `{role.protocol}`. Write `{DISPATCH}` or `{REVIEW}`, or remove the key."
        )
        raise Problem(path, line_of(text, "protocol"), cause)
    if rules.protocol_of(role):
        require_filled(path, frontmatter.split(text))


def has_stranded_lead(rules: Rules, tree: Tree) -> bool:
    """Whether lead roles that were written for a protocol of the repository's own are still there."""
    leads = tree.read(f"{rules.config.agents_path}/{name}.md" for name in LEADS)
    carries = re.compile(rf"(?m)^protocol: *{DISPATCH}\b")
    return not rules.config.agents and any(carries.search(loose_text(lead)) for lead in leads.values())


def unknown_roles(rules: Rules) -> Iterator[Problem]:
    if not rules.own:
        return
    source = rules.protocol.source
    for name, offset in _role_names(source):
        if rules.catalog.find(name) is None:
            advice = suggestion(name, rules.catalog.names)
            advice = advice or f" Add it to {rules.config.agents_path}/, or reword this."
            cause = f"there is no role `{name}`, so a lead that follows this would be refused.{advice}"
            yield Problem(rules.protocol.path, line_at(source, offset), cause)


def _role_names(text: str) -> Iterator[tuple[str, int]]:
    for table in _ROLE_TABLE.finditer(text):
        for cell in _FIRST_CELL.finditer(text, *table.span(1)):
            names = re.findall("`([^`]+)`", cell[1]) or re.findall(r"^[ *]*([a-z][\w-]*)[ *]*$", cell[1])
            for name in names:
                yield name, cell.start()
    for named in _NAMED.finditer(text):
        yield "".join(named.groups("")), named.start()
