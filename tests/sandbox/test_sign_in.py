"""A worker's client has a mount namespace, in which nothing setuid works. Its sign-in helpers run outside."""

import os
import shlex
import subprocess
import sys

import pytest

from launcher.rehearsal.script import bash
from launcher.sandbox.run_outside import VARIABLE
from tests.sandbox.conftest import WORKER, write
from tests.support import wait_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only there has the client a namespace")

WHERE = "$(readlink /proc/self/ns/mnt /proc/self/ns/user; grep NoNewPrivs /proc/self/status; echo $TMPDIR)"
SAY_WHERE = f"echo {WHERE} | tr -dc 0-9a-z"


@pytest.fixture
def here():
    return subprocess.run(SAY_WHERE, shell=True, capture_output=True, text=True).stdout


def as_the_client(options, command, **variables):
    env = {**os.environ, **options.env, **variables}
    argv = [*options.wrapper, "sh", "-c", command]
    return subprocess.run(argv, env=env, capture_output=True, text=True)


def test_the_key_comes_from_a_helper_that_runs_as_the_launcher_does(site, home, monkeypatch, here):
    write(home / ".claude/settings.json", {"apiKeyHelper": SAY_WHERE})
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    with site.shell() as shell:
        (variables,) = site.work(shell, bash("env"))
    assert site.api.requests[0].headers["x-api-key"] == here
    assert "HOME=" in variables and VARIABLE not in variables


def test_what_the_clouds_libraries_call_runs_outside_too(site, home, monkeypatch, here):
    program = write(home / "my bin/az", f'#!/bin/sh\n{SAY_WHERE}; echo " $1" >&2; exit 3\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{program.parent}")
    write(
        home / ".aws/config", f'[default]\r\ncredential_process = "{program}" "a b" # ours\r\nregion = x\r\n'
    )
    by_aws = 'eval "$(sed -n "s/^credential_process = //p" "$AWS_CONFIG_FILE")"'
    with site.shell() as shell:
        options = shell.worker(WORKER)
        assert as_the_client(options, SAY_WHERE).stdout != here
        for command in (by_aws, "az 'a b'"):
            ran = as_the_client(options, command)
            assert (ran.stdout, ran.stderr, ran.returncode) == (here, " a b\n", 3)


def test_nothing_runs_outside_without_the_password(site, home):
    write(home / ".claude/settings.json", {"awsAuthRefresh": f"touch {home}/ran"})
    with site.shell() as shell:
        options = shell.worker(WORKER)
        name = options.env[VARIABLE].split()[0]
        assert as_the_client(
            options, options.settings["awsAuthRefresh"], **{VARIABLE: f"{name} x"}
        ).returncode
        assert not (home / "ran").exists()
        assert not as_the_client(options, options.settings["awsAuthRefresh"]).returncode
    assert (home / "ran").exists()


def test_a_helper_ends_when_the_client_gives_up_on_it(site, home):
    helper = f"trap 'touch {home}/ended' TERM; sleep 600 & touch {home}/began; wait"
    write(home / ".claude/settings.json", {"apiKeyHelper": helper})
    with site.shell() as shell:
        options = shell.worker(WORKER)
        argv = shlex.split(options.settings["apiKeyHelper"])
        with subprocess.Popen(argv, env={**os.environ, **options.env}) as call:
            wait_for((home / "began").exists)
            call.kill()
        wait_for((home / "ended").exists)
