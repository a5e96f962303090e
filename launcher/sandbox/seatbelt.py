"""The policy on macOS."""

from collections.abc import Collection

from launcher.sandbox.policy import Mode, Policy
from launcher.sandbox.programs import script

_RULES = {
    Mode.READABLE: "(allow file-read* {0})",
    Mode.WRITABLE: "(allow file-read* file-write* {0})",
    Mode.READ_ONLY: "(deny file-write* {0})",
    Mode.EMPTY: "(deny file-read* file-write* {0})",
    # Programs look at each parent of a path that they open, so only contents are refused.
    Mode.HIDDEN: "(deny file-read* file-write* {0}) (allow file-read-metadata {0})",
}
_INTERNET = """\
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.dnssd.service")
  (global-name "com.apple.SystemConfiguration.configd"))"""


def confine(policy: Policy, ports: Collection[int], *, network: bool) -> list[str]:
    """The words to put before a command. The last matching rule wins, and paths go in as parameters."""
    rules, parameters = [script("seatbelt.sb")], []
    for index, (path, mode) in enumerate(policy.paths):
        rules.append(_RULES[mode].format(f'(subpath (param "P{index}"))'))
        parameters += ["-D", f"P{index}={path}"]
    rules += [f'(allow network-outbound (remote ip "localhost:{port}"))' for port in ports]
    if network:
        rules.append(_INTERNET)
    return ["/usr/bin/sandbox-exec", *parameters, "-p", "\n".join(rules)]
