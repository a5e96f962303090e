"""Read the rules once from a tree, and assemble prompts from them, for launching and checking alike."""

import posixpath
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from launcher.places import packaged
from launcher.repo.git import Repo
from launcher.repo.trees import Tree, WorkingTree
from launcher.rules.catalog import Catalog, Folder
from launcher.rules.config import AGENTS, CONFIG, PROTOCOL, Config, parse_config
from launcher.rules.files import Problem, decode, line_of
from launcher.rules.protocol import DISPATCH, REVIEW, Limits, Protocol, fill, parse_protocol
from launcher.rules.roles import Role
from launcher.rules.surroundings import for_a_lead
from launcher.rules.trust import apply_trust

CLIENT_AGENTS = ".claude/agents"


@dataclass(frozen=True)
class ProtocolFile:
    tree: Tree
    path: str
    content: bytes

    def parse(self, name: str, defaults: Limits) -> Protocol:
        version = self.tree.blob_id(self.path, self.content)
        return parse_protocol(name, self.path, self.content, version, defaults)


@dataclass(frozen=True)
class Rules:
    config: Config
    protocol: Protocol
    catalog: Catalog
    review_file: ProtocolFile | None
    protected: tuple[str, ...]
    """The files and folders that are rules, which a unit may change only if its `paths` name them."""
    warnings: tuple[str, ...] = ()

    @property
    def limits(self) -> Limits:
        return self.protocol.limits

    @property
    def own(self) -> bool:
        """Whether the protocol is the repository's, and not the packaged one."""
        return self.catalog.leads_folder is not None

    def role(self, name: str) -> Role:
        return self.catalog.role(name)

    def roles(self) -> list[Role]:
        """Every role that can be used. Broken files are left out."""
        return [role for role in map(self.catalog.find, self.catalog.names) if isinstance(role, Role)]

    def protocol_of(self, role: Role) -> Protocol | None:
        if role.protocol == REVIEW:
            return self.review
        return self.protocol if role.protocol == DISPATCH else None

    def prompt(self, role: Role) -> str:
        protocol = self.protocol_of(role)
        parts = [fill(role.body, self.limits), protocol.text if protocol else ""]
        if role.dispatches:
            parts.append(for_a_lead(self.config, self.catalog))
        return "\n\n".join(filter(None, parts)) + "\n"

    @cached_property
    def review(self) -> Protocol | None:
        return self.review_file.parse(REVIEW, self.limits) if self.review_file else None


def load_rules(repo: Repo | None) -> Rules:
    """The rules as they are on disk now, without any setting that the user has not trusted."""
    tree = working_tree(repo)
    rules = read_rules(tree)
    config, warnings = apply_trust(tree.root, rules.config)
    return replace(rules, config=config, warnings=warnings)


def working_tree(repo: Repo | None) -> WorkingTree:
    return WorkingTree(repo.root if repo else Path.cwd(), repo)


def read_config(tree: Tree) -> Config:
    return parse_config(tree.read([CONFIG]).get(CONFIG, b""))


def read_rules(tree: Tree) -> Rules:
    """The rules that `tree` holds, with the package's for whatever it may leave out."""
    config = read_config(tree)
    package = WorkingTree(packaged(), tree.repo)
    review_path = posixpath.join(posixpath.dirname(config.protocol_path), "review.md")
    own = _own_protocol(tree, config) if tree.repo else None
    own_review = _protocol_file(tree, review_path) if own else None
    has_roles = bool(tree.repo and (own or config.agents))
    own_files = agent_files(tree, config.agents_path) if has_roles else {}
    protocol_paths = [config.protocol_path, review_path] if own else []

    dispatch = own or _packaged_protocol(package, DISPATCH)
    assert dispatch, "the package ships a dispatch protocol"
    catalog = Catalog(
        own=Folder({path: text for path, text in own_files.items() if path not in protocol_paths}),
        client=Folder(agent_files(tree, CLIENT_AGENTS) if tree.repo else {}),
        packaged=Folder(
            {str(package.root / path): text for path, text in agent_files(package, AGENTS).items()}
        ),
        leads_folder=config.agents_path if own else None,
    )
    role_paths = [config.agents_path] if has_roles else []
    return Rules(
        config=config,
        protocol=dispatch.parse(DISPATCH, Limits()),
        catalog=catalog,
        review_file=own_review or _packaged_protocol(package, REVIEW),
        protected=tuple(dict.fromkeys([CONFIG, ".claude", PROTOCOL, *protocol_paths, *role_paths])),
    )


def _own_protocol(tree: Tree, config: Config) -> ProtocolFile | None:
    file = _protocol_file(tree, config.protocol_path)
    if config.protocol and not file:
        raise Problem(
            CONFIG,
            line_of(decode(CONFIG, tree.read([CONFIG])[CONFIG]), "protocol"),
            f"the protocol {config.protocol_path} is missing: deleted, renamed or never added. "
            "Restore it, or set `protocol` to its new path.",
        )
    return file


def _protocol_file(tree: Tree, path: str) -> ProtocolFile | None:
    content = tree.read([path]).get(path)
    if content is None:
        return None
    # Otherwise a cloned repository could have any file of the user's sent to the API as its protocol.
    if not tree.contains(path):
        raise Problem(path, 1, "this is a link to a file outside the repository. Keep the protocol in git.")
    return ProtocolFile(tree, path, content)


def _packaged_protocol(package: WorkingTree, name: str) -> ProtocolFile | None:
    path = str(package.root / "protocol" / f"{name}.md")
    content = package.read([path]).get(path)
    return None if content is None else ProtocolFile(package, path, content)


def agent_files(tree: Tree, folder: str) -> dict[str, bytes]:
    return tree.read(path for path in tree.under(folder) if path.endswith(".md"))
