"""The entrypoint check, and installing the git hook that runs it."""

from launcher.rules import load_rules as checked_rules

__all__ = ["checked_rules"]
