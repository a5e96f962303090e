"""Two ways to reach a model. Prompts, tools, validation and accounts are the same under both."""

from collections.abc import Awaitable, Callable

from launcher.client.stream import Ending
from launcher.rules import Role
from launcher.session.session import Session

Conversation = Callable[[str], Awaitable[Ending]]
"""Sends one prompt, and runs the model's tool calls until it ends its turn."""

Engine = Callable[[Role, Session], Conversation]
