"""Read an agent file as the client does, and refuse any slip that would lose a pin or a restriction."""

import re
from dataclasses import dataclass
from typing import Any

from launcher.errors import near_miss
from launcher.rules import frontmatter
from launcher.rules.files import Problem, decode, line_at, line_of
from launcher.rules.protocol import DISPATCH, REVIEW
from launcher.rules.roles import Role

MODELS = ("fable", "opus", "sonnet", "haiku", "opusplan", "inherit")
EFFORTS = ("low", "medium", "high", "xhigh", "max")
COMMON_TOOLS = ("Read", "Edit", "Write", "Bash", "Grep", "Glob", "WebFetch", "WebSearch", "NotebookEdit")
_SIMILAR_TOOLS = ("NotebookRead", "MultiEdit", "TodoWrite", "ToolSearch")
_PINS = ("model", "effort", "tools", "disallowedTools", "protocol")
# `allowed-tools` belongs to skills. The client ignores it in an agent file, and many carry it.
_SPELT_RIGHT = (*_PINS, "name", "description", "allowed-tools", "allowedTools")
# Keys that people write for a pin, and that no spelling distance would connect with it.
_MISTAKEN = {
    **dict.fromkeys(("reasoningeffort", "effortlevel"), "effort"),
    **dict.fromkeys(("modelname", "modelid"), "model"),
    **dict.fromkeys(
        ("deniedtools", "denytools", "blockedtools", "excludetools", "excludedtools", "forbiddentools"),
        "disallowedTools",
    ),
}
# What other agent tools call ours.
_FOREIGN_TOOLS = {"shell": "Bash", "terminal": "Bash", "fetch": "WebFetch"}


def parse_role(path: str, content: bytes) -> Role:
    """The role as its file has it: `model` and `effort` are empty where it pins none."""
    text = decode(path, content, errors="replace")
    document = frontmatter.split(text)
    if document.header is None:
        raise Problem(path, 1, _why_unfenced(text))
    _require_whole_header(path, document)
    header = _Header(path, text, frontmatter.fields(path, document.header))
    header.require_spelling()
    _require_pins_once(path, document.header)
    tools = header.tools("tools")
    return Role(
        name=header.name(),
        description=header.required("description").replace("\\n", "\n"),
        model=header.choice("model", MODELS).replace("inherit", ""),
        effort=header.effort(),
        tools=None if tools is None or "*" in tools else tools,
        disallowed_tools=header.disallowed_tools(),
        protocol=header.choice("protocol", (DISPATCH, REVIEW)) or None,
        body=document.body.strip(),
        path=path,
        mcp_servers=header.mcp_servers(),
    )


@dataclass(frozen=True)
class _Header:
    path: str
    text: str
    values: dict[str, Any]

    def problem(self, key: str, cause: str) -> Problem:
        return Problem(self.path, line_of(self.text, key), cause)

    def require_spelling(self) -> None:
        for key in self.values:
            if key in _SPELT_RIGHT:
                continue
            letters = re.sub("[-_ ]", "", key.lower())
            meant = _MISTAKEN.get(letters) or near_miss(letters, _PINS, cutoff=0.8)
            # Other agent tools write `mode: subagent`.
            foreign = key == "mode" and self.values[key] not in MODELS
            if meant and meant not in self.values and not foreign:
                raise self.problem(
                    key, f"`{key}` is not a key, so it would be ignored. Did you mean `{meant}`?"
                )

    def required(self, key: str) -> str:
        value = self.values.get(key)
        if not isinstance(value, str) or not value.strip():
            fix = "Put its value in quotes." if value else f"Add `{key}: ...` to the frontmatter."
            raise self.problem(key, f"a role needs a `{key}` that is text. {fix}")
        return value.strip()

    def name(self) -> str:
        name = self.required("name")
        if name.startswith("-") or not name.isprintable():
            raise self.problem(
                "name", "a name must be one line that does not start with `-`. Rename the role."
            )
        return name

    def choice(self, key: str, known: tuple[str, ...]) -> str:
        """A known word in any case, or some other name, such as a gateway's model; never a slip."""
        value = self.values.get(key)
        if not isinstance(value, str | None):
            raise self.problem(key, f"`{key}` must be one name, such as {', '.join(known)}.")
        value = (value or "").strip()
        if value.lower() in known:
            return value.lower()
        word = re.sub(r"^\W+|\W+$", "", value)
        if word.isalpha() and (meant := near_miss(word, known, cutoff=0.75)):
            raise self.problem(key, f"there is no {key} `{value}`. Did you mean `{meant}`?")
        if re.search(r"^-|[\s\0]", value):
            raise self.problem(key, f"`{value}` cannot name a {key}. Use one such as {', '.join(known)}.")
        return value

    def effort(self) -> str:
        effort = self.choice("effort", EFFORTS)
        if effort and effort not in EFFORTS:
            raise self.problem("effort", f"there is no effort `{effort}`. Use one of {', '.join(EFFORTS)}.")
        return effort

    def mcp_servers(self) -> dict[str, dict[str, Any] | None]:
        """Each item is a configured server's name, or maps a name to a definition."""
        servers: dict[str, dict[str, Any] | None] = {}
        for item in _as_list(self.values.get("mcpServers")):
            if isinstance(item, str):
                servers |= dict.fromkeys(re.findall(r"[^,\s]+", item))
            elif isinstance(item, dict):
                for name, definition in item.items():
                    servers[str(name)] = definition if isinstance(definition, dict) else None
        return servers

    def tools(self, key: str) -> tuple[str, ...] | None:
        """Bare tool names. The client grants the whole of a tool that is listed as `Bash(git log:*)`."""
        if key not in self.values:
            return None
        value = self.values[key]
        written = ",".join(item for item in _as_list(value) if isinstance(item, str))
        without_patterns = re.sub(r"\([^)]*\)?", "", written)
        names = re.findall(r"[^,;，、；\s]+", without_patterns)
        return tuple(dict.fromkeys(names))

    def disallowed_tools(self) -> tuple[str, ...]:
        """A slip in this list would take nothing away, so it is refused."""
        key, how = "disallowedTools", "List the tools with commas, as in `Bash, Write`."
        items = _as_list(self.values.get(key))
        if not all(isinstance(item, str | None) for item in items):
            raise self.problem(key, f"`{key}` takes only names. {how}")
        names = self.tools(key) or ()
        for name in names:
            if name in (*COMMON_TOOLS, *_SIMILAR_TOOLS):
                continue
            if not re.fullmatch(r"\W*[\w*-]+\W*|mcp__.+", name, re.ASCII):
                raise self.problem(key, f"there is no tool `{name}`. {how}")
            if meant := _FOREIGN_TOOLS.get(name.lower()) or near_miss(name, COMMON_TOOLS, cutoff=0.75):
                raise self.problem(key, f"there is no tool `{name}`. Did you mean `{meant}`?")
        return names


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else [value]


def _why_unfenced(text: str) -> str:
    if "\0" in text:
        return "this is not UTF-8 text. Save the file as UTF-8."
    if re.match(r"---[ \t]*\n", text):
        return "the frontmatter is never closed. End it with a `---` line."
    return (
        "the file does not open with frontmatter. Make `---` its first line, then `name` and `description`."
    )


def _require_pins_once(path: str, header: str) -> None:
    """YAML keeps only the last of two equal keys."""
    for key in _PINS:
        found = list(re.finditer(rf"(?m)^{key}:", header))
        if len(found) > 1:
            line = line_at(header, found[-1].start()) + 1
            raise Problem(path, line, f"`{key}` is given twice, so the first is lost. Keep one.")


def _require_whole_header(path: str, document: frontmatter.Document) -> None:
    """The client takes a `---` inside a line for the closing fence, and drops the pins below it."""
    if not document.header or document.header.endswith("\n"):
        return
    rest = document.body.partition("\n---")[0]
    if lost := re.search(rf"(?m)^({'|'.join(_PINS)}):", rest):
        line = line_at(document.header, len(document.header)) + 1
        raise Problem(
            path, line, f"`---` ends the frontmatter here, so `{lost[1]}` is lost. Remove the dashes."
        )
