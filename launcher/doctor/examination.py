"""The order of the checks, each made if what it needs has passed."""

import shutil
from collections.abc import Callable

from launcher.client.left_out import left_out
from launcher.doctor import machine
from launcher.doctor.delivery import judge
from launcher.doctor.findings import Finding, Status
from launcher.doctor.report import Report
from launcher.doctor.trials import run_trials
from launcher.errors import LaunchError
from launcher.repo.git import Repo
from launcher.rules import Rules


def examine(read_rules: Callable[[Repo | None], tuple[Rules, list[str]]], *, online: bool) -> Report:
    """`read_rules` gives the checked rules and any warnings, or raises LaunchError."""
    client, sandbox = machine.client(), machine.sandbox()
    repo, repository = machine.repository()
    report = Report([machine.git(), client, sandbox, repository])
    findings = report.findings
    try:
        rules, warnings = read_rules(repo)
    except LaunchError as error:
        findings += [Finding(Status.FAILED, "rules", str(error)), _untried("rules that pass")]
        return report
    source = rules.protocol.path if rules.own else "the packaged protocol"
    findings.append(Finding(Status.OK, "rules", f"{source}, and {len(rules.roles())} roles"))
    findings += [Finding(Status.NOTE, "rules", warning) for warning in warnings]
    if repo:
        findings.append(machine.hook(repo, rules))

    if client.status is Status.FAILED or not shutil.which("git"):
        findings.append(_untried("git and the client"))
    else:
        _try_delivery(report, repo, rules, sandboxed=sandbox.status is Status.OK)
    if online:
        from launcher.doctor.online import ask  # the SDK is slow to import

        report.prompts, answers = ask(repo, rules, report.arrivals)
        findings += answers
    return report


def _try_delivery(report: Report, repo: Repo | None, rules: Rules, *, sandboxed: bool) -> None:
    try:
        report.arrivals, faults = judge(rules, run_trials(repo, rules, sandboxed=sandboxed))
        report.findings += faults
        if repo:
            for note in left_out(rules.roles(), repo.root):
                report.findings.append(Finding(Status.NOTE, "workers", note))
    except LaunchError as error:  # such as a settings file that cannot be read
        report.findings.append(Finding(Status.FAILED, "delivery", str(error)))


def _untried(needs: str) -> Finding:
    return Finding(Status.NOTE, "delivery", f"not tried: it needs {needs}")
