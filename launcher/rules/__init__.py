"""Config, protocol, roles and prompt assembly, read from a tree."""

from launcher.rules.config import Access, Config
from launcher.rules.loading import Rules, load_rules
from launcher.rules.protocol import Limits, Protocol
from launcher.rules.roles import Role

__all__ = ["Access", "Config", "Limits", "Protocol", "Role", "Rules", "load_rules"]
