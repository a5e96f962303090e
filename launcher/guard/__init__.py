"""The entrypoint check, and installing the git hook that runs it."""

from launcher.guard.check import checked_rules

__all__ = ["checked_rules"]
