"""One sandbox for a worker's shell, its hooks and servers, checks and `setup`.

`policy` says what a command may reach, from `system`, `toolchains`, `credentials` and the user's settings.
It gives a `view` of the files, which `bubblewrap` or `seatbelt` turns into the words before a command.
`entrance` writes those into a script, and `shell` starts checks and, with `worker`, clients through it.
`hints` explains a failure that the sandbox has caused.
"""

from launcher.sandbox.hints import Hints
from launcher.sandbox.probe import unavailable
from launcher.sandbox.sandbox import Sandbox
from launcher.sandbox.shell import Command, Shell

__all__ = ["Command", "Hints", "Sandbox", "Shell", "unavailable"]
