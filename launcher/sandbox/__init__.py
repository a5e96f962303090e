"""Confinement: one policy, rendered for a worker's client and for the launcher's own commands."""

from launcher.sandbox.cell import Cell, Command, Sandbox
from launcher.sandbox.probe import unavailable

__all__ = ["Cell", "Command", "Sandbox", "unavailable"]
