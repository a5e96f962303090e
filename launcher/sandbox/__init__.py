"""One sandbox for a worker's shell, its hooks and servers, checks and `setup`."""

from launcher.sandbox.hints import Hints
from launcher.sandbox.probe import unavailable
from launcher.sandbox.sandbox import Sandbox
from launcher.sandbox.shell import Command, Shell

__all__ = ["Command", "Hints", "Sandbox", "Shell", "unavailable"]
