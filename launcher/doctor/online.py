"""Ask the real API whether this account has the pinned models, and how long each prompt is."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import anthropic

from launcher.client.models import resolve_alias
from launcher.client.restricted import restricted
from launcher.doctor.findings import Arrival, Finding, Prompt, Status
from launcher.errors import LaunchError
from launcher.repo.git import Repo
from launcher.rules import Role, Rules
from launcher.wording import listing

_PROVIDER = re.compile(r"CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY|MANTLE|ANTHROPIC_\w+)")


def ask(repo: Repo | None, rules: Rules, arrivals: Sequence[Arrival]) -> tuple[list[Prompt], list[Finding]]:
    prompts: list[Prompt] = []
    findings: list[Finding] = []
    try:
        # Take the key and the address from where a worker does, or a gateway's key would go astray.
        with _environment(restricted(repo.root if repo else None).env), _client() as client:
            for model, roles in _by_model(rules, arrivals).items():
                if _exists(client, model):
                    findings.append(Finding(Status.OK, "online", f"this account has {model}"))
                    prompts += _count(client, rules, model, roles)
                else:
                    findings.append(_missing(model, roles))
    except LaunchError as error:
        findings.append(Finding(Status.FAILED, "online", str(error)))
    return prompts, findings


def _by_model(rules: Rules, arrivals: Sequence[Arrival]) -> dict[str, list[Role]]:
    """What the user's client made of an alias is surer than our own table."""
    arrived = {name: arrival.model for arrival in arrivals for name in (arrival.role, *arrival.stands_for)}
    roles: dict[str, list[Role]] = {}
    for role in rules.roles():
        roles.setdefault(arrived.get(role.name) or resolve_alias(role.model), []).append(role)
    return roles


def _exists(client: anthropic.Anthropic, model: str) -> bool:
    try:
        found = client.models.retrieve(model)
    except anthropic.NotFoundError:
        return False
    if not getattr(found, "id", None):  # the SDK passes on any page that came with a 200
        host = client.base_url.netloc.decode()
        raise LaunchError(f"what answers at {host} is not the Anthropic API. Correct ANTHROPIC_BASE_URL.")
    return True


def _missing(model: str, roles: Sequence[Role]) -> Finding:
    names = listing([role.name for role in roles])
    advice = "Pin a model that this account has. (A gateway without /v1/models says this of every model.)"
    return Finding(Status.FAILED, "online", f"the API knows no {model} (404), the model of {names}. {advice}")


def _count(client: anthropic.Anthropic, rules: Rules, model: str, roles: Sequence[Role]) -> list[Prompt]:
    def count(role: Role) -> Prompt:
        text = rules.prompt(role).strip()  # the API refuses a blank one
        answer = client.messages.count_tokens(
            model=model, system=text or anthropic.omit, messages=[{"role": "user", "content": "."}]
        )
        return Prompt(role.name, model, answer.input_tokens)

    with ThreadPoolExecutor(4) as pool:
        return list(pool.map(count, roles))


@contextmanager
def _client() -> Iterator[anthropic.Anthropic]:
    """A client whose failures come out as advice."""
    for name, value in os.environ.items():
        if _PROVIDER.fullmatch(name) and value.lower() not in ("", "0", "false"):
            raise LaunchError(f"{name} is set, and --online asks only the Anthropic API. Leave it out.")
    try:
        with anthropic.Anthropic(timeout=15) as client:
            if not (client.api_key or client.auth_token or client.credentials):
                raise LaunchError(
                    "there is no API key. Set ANTHROPIC_API_KEY, or leave out --online: "
                    "it cannot use a subscription or an apiKeyHelper."
                )
            host = client.base_url.netloc.decode()
            yield client
    except anthropic.APIConnectionError as error:
        advice = "Check the network, your proxy and ANTHROPIC_BASE_URL."
        raise LaunchError(f"no connection to {host}. {advice}") from error
    except anthropic.APIStatusError as error:
        # Not the server's words: a gateway may quote the key in them.
        if error.status_code in (401, 403):
            advice = "Correct ANTHROPIC_API_KEY; one in Claude Code's settings beats your shell's."
            raise LaunchError(f"{host} refused the key ({error.status_code}). {advice}") from error
        advice = "Check the account's credit and ANTHROPIC_BASE_URL, or try again later."
        raise LaunchError(
            f"{host} answered {error.status_code} to {error.request.url.path}. {advice}"
        ) from error
    except anthropic.AnthropicError as error:
        raise LaunchError(f"{error} Check your ANTHROPIC_* variables.") from error


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """The SDK reads its key, address, headers and proxy from the process environment."""
    before = dict(os.environ)
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
