"""Write the user's deny rules as settings that mean the same on another machine, and hold nothing else."""

from collections.abc import Iterator
from pathlib import Path

from launcher.client.deny_rules import DenyRules, FileRule, rule_about
from launcher.client.options import Json

LOCAL_SETTINGS = ".claude/settings.local.json"


def as_settings(rules: DenyRules) -> Json:
    """For the `LOCAL_SETTINGS` of a checkout."""
    return {
        "permissions": {
            "deny": [*rules.others, *(text for rule in rules.files for text in _texts(rule))],
            "allow": [f"WebFetch(domain:{host})" for host in rules.fetchable_hosts],
        },
        "sandbox": {
            "credentials": {"envVars": [{"name": name} for name in rules.variables]},
            "network": {"deniedDomains": list(rules.denied_hosts)},
        },
    }


def _texts(rule: FileRule) -> Iterator[str]:
    if rule.base is None:
        yield f"{rule.tool}({rule.pattern})" if rule.anywhere else f"{rule.tool}(/{rule.pattern})"
        return
    about_base = rule_about(rule.tool, rule.base).removesuffix(")").removesuffix("/")
    absolute = f"{about_base}/{rule.pattern})" if rule.pattern else f"{about_base})"
    yield absolute
    home = Path.home()
    if rule.base.is_relative_to(home):  # the other machine has another home
        about_home = rule_about(rule.tool, home).removesuffix(")").removesuffix("/")
        yield f"{rule.tool}(~/{absolute.removeprefix(about_home).removeprefix('/')}"
