"""Would an edit of the protocol reach both entrypoints? Asked of one tree, with the code that launches."""

from collections.abc import Iterator
from contextlib import suppress

from launcher.errors import LaunchError
from launcher.guard import entrypoints, instructions, scripts
from launcher.guard.pastes import Passages, find_pastes
from launcher.repo.git import Repo
from launcher.repo.trees import Tree
from launcher.rules import Rules, load_rules
from launcher.rules.config import CONFIG, PROTOCOL, Config, parse_config
from launcher.rules.files import Problem, loose_text
from launcher.rules.loading import read_rules, working_tree


def checked_rules(repo: Repo | None) -> Rules:
    """The rules for a launch. Rebases and `--no-verify` run no hook, so every launch checks again."""
    rules = load_rules(repo)
    if repo:
        # Files in .claude/agents/ are left to `launch check`: one of them must not stop every launch.
        _refuse(_problems(rules, working_tree(repo), repo, "HEAD", {}))
    return rules


def check_tree(repo: Repo, tree: Tree, before: str) -> Rules:
    """The rules in `tree`, if they pass. `before` is the revision that the tree is a change of."""
    rules = read_rules(tree)
    _refuse(_problems(rules, tree, repo, before, dict(rules.catalog.client.files)))
    return rules


def _problems(
    rules: Rules, tree: Tree, repo: Repo, before: str, more_roles: dict[str, bytes]
) -> Iterator[Problem]:
    old_path, old_text = _committed_protocol(repo, before)
    if not rules.own and (old_text is not None or entrypoints.has_stranded_lead(rules, tree)):
        yield Problem(
            old_path,
            1,
            "the protocol is missing (deleted, renamed or never added), so both entrypoints would get the "
            f"packaged one. Restore it, or set `protocol` in {CONFIG} to its new path. To give up your own "
            "rules, remove the roles too and commit with --no-verify.",
        )
        return
    yield from entrypoints.role_problems(rules)
    yield from entrypoints.unknown_roles(rules)

    notes = instructions.read(tree)
    yield from instructions.imports_of(rules.protocol.path, notes)
    launchers = scripts.read(tree) if rules.own else {}
    yield from scripts.own_prompts(launchers)

    others = {**rules.catalog.own.files, **more_roles}
    if rules.own and rules.protocol.path != PROTOCOL:
        others |= tree.read([PROTOCOL])  # a copy left at the usual path looks live and reaches nobody
    texts = {path: loose_text(content) for path, content in others.items()} | notes | launchers
    texts.pop(rules.protocol.path, None)
    versions = [Passages(rules.protocol.path, rules.protocol.source)]
    if old_text and old_text != rules.protocol.source:
        versions.append(Passages(f"{old_path} as last committed", old_text))
    yield from find_pastes(versions, texts)


def _committed_protocol(repo: Repo, revision: str) -> tuple[str, str | None]:
    """The path of the repository's own protocol at `revision`, and its text if it had one."""
    config = Config()
    with suppress(Problem):  # the change in hand may be the one that mends launch.toml
        config = parse_config(repo.query("cat-file", "blob", f"{revision}:{CONFIG}") or b"")
    content = repo.query("cat-file", "blob", f"{revision}:{config.protocol_path}")
    return config.protocol_path, None if content is None else loose_text(content)


def _refuse(problems: Iterator[Problem]) -> None:
    if found := list(dict.fromkeys(map(str, problems))):
        raise LaunchError("\n".join(["the rules do not pass the check.", *found]))
