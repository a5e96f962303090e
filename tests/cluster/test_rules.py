"""The parts that decide, without a network."""

import asyncio
import socket
from contextlib import asynccontextmanager

import pytest

from launcher.cluster.claims import Claims
from launcher.cluster.fitness import Fitness
from launcher.cluster.folder import Address, Folder
from launcher.cluster.link import Link, LinkLost
from launcher.cluster.placement import Load, choose
from launcher.cluster.remote import serving
from launcher.errors import LaunchError
from launcher.execute.results import CouldNotRun, Failed, Obstacle, Passed
from launcher.execute.specs import CheckSpec

SPEC = CheckSpec("base", "cargo test", base="base")
PASSED, FAILED = Passed(SPEC.command), Failed(SPEC.command, 1, "no libssl")
MISSING = Failed(SPEC.command, 127, "sh: 1: cargo: not found")


def test_an_offer_is_granted_once_and_only_while_it_stands():
    claims = Claims()
    with claims.offering("a", "first"), claims.offering("b", "second"):
        assert [claims.claim("a"), claims.claim("a"), claims.claim("unknown")] == ["first", None, None]
    assert claims.claim("b") is None


def trial_with(**results):
    trial = Fitness().first_trial(SPEC)
    for machine, runs in results.items():
        for result in runs:
            trial.record(machine, SPEC, result)
    return trial


def test_a_machine_that_lacks_a_program_is_barred_unless_all_do():
    assert trial_with(a=[MISSING]).bars("a", ["a", "b"])
    assert trial_with(a=[MISSING], b=[FAILED]).bars("a", ["a", "b"])
    assert not trial_with(a=[MISSING], b=[MISSING]).bars("a", ["a", "b"])
    assert "needs `cargo`" in trial_with(a=[MISSING]).complaint("a")


def test_a_machine_is_barred_for_failing_twice_where_another_passes():
    assert trial_with(a=[FAILED], b=[PASSED]).is_due("a")
    assert trial_with(a=[FAILED, FAILED], b=[PASSED]).bars("a", ["a", "b"])
    assert not trial_with(a=[FAILED, PASSED], b=[PASSED]).bars("a", ["a", "b"])
    assert not trial_with(a=[FAILED, FAILED], b=[FAILED]).bars("a", ["a", "b"])


def test_a_failing_setup_is_a_machines_fault_only_if_it_works_on_another():
    broken = CouldNotRun(Obstacle.SETUP, "npm: not found")
    assert trial_with(a=[broken], b=[FAILED], c=[MISSING]).without_setup() == ["a"]
    assert trial_with(a=[broken], b=[broken]).without_setup() == []


def test_a_failure_on_a_workers_commit_says_nothing_of_the_machine():
    trial = trial_with(a=[FAILED], b=[FAILED])
    trial.record("b", CheckSpec("work", SPEC.command), PASSED)
    assert not trial.is_due("a") and trial.complaint("a") is None


def test_once_a_check_has_passed_somewhere_only_a_machine_that_passes_it_may_fail_it():
    fitness, work = Fitness(), CheckSpec("work", SPEC.command)
    fitness.first_trial(SPEC)
    for machine, spec, result in [("a", SPEC, FAILED), ("b", SPEC, FAILED), ("a", work, PASSED)]:
        fitness.record(machine, spec, result)
    (trial,) = fitness.for_a_failure(SPEC)
    assert trial.spec == work and not trial.is_due("a") and trial.is_due("b")
    fitness.record("b", work, FAILED, trial)
    assert not trial.bars("b", ["a", "b"])
    fitness.record("b", work, FAILED, trial)
    assert trial.bars("b", ["a", "b"])


def test_a_job_goes_where_it_is_wanted_or_else_where_there_is_most_room():
    loads = [Load("full", 1, busy=1), Load("half", 2, busy=1), Load("large", 8, busy=2)]
    assert [choose(loads, wanted).name for wanted in (["half"], ["full"], [])] == ["half", "large", "large"]
    assert choose(loads[:1], []) is None


@pytest.mark.parametrize("text", ["10.0.0.5:8786", "build-1.example.com:1", "[fd00::1]:65535"])
def test_an_address_is_kept_as_given(text):
    assert str(Address.parse(text)) == text


@pytest.mark.parametrize(
    "text",
    [
        ":8786",
        "host",
        "host:0",
        "host:65536",
        "0.0.0.0:1",
        "0:1",
        "[::]:1",
        "[::ffff:0:0]:1",
        "a..b:1",
        "tcp://a:1",
    ],
)
def test_an_address_must_name_one_host_and_port(text):
    with pytest.raises(LaunchError):
        Address.parse(text)


def test_the_key_is_private_never_committed_and_never_replaced(repo):
    folder = Folder.create(repo.path / "cluster", Address.parse("127.0.0.1:1"))
    assert folder.key.stat().st_mode & 0o077 == 0 and repo.git("status", "--porcelain") == ""
    with pytest.raises(LaunchError, match="not empty"):
        Folder.create(folder.path, folder.address)


def test_a_cloned_launch_toml_cannot_send_work_to_a_cluster(repo):
    repo.commit({"launch.toml": 'cluster = "theirs"\ncluster_include = true\n'})
    assert "ignores `cluster`, `cluster_include`" in repo.launch("manager", "--dry-run").stderr
    repo.launch("trust")
    assert "theirs is not a cluster's folder" in repo.launch("manager", "--dry-run", code=2).stderr
    repo.launch("manager", "--dry-run", "--cluster", "")


class Work:
    def __init__(self):
        self.began, self.saved = asyncio.Event(), False

    async def run(self):
        try:
            self.began.set()
            await asyncio.Future()
        finally:
            await asyncio.sleep(0)
            self.saved = True


@asynccontextmanager
async def at_work(lease=600):
    """The launcher's link, its call of a `Work` that has begun, that work, and the machine's end."""
    ours, theirs = [await asyncio.open_connection(sock=end) for end in socket.socketpair()]
    launcher, machine, work = Link(*ours, lease=600), Link(*theirs, lease=lease), Work()
    async with serving(machine, work) as machine_serves:
        call = asyncio.create_task(launcher.call(Work.run))
        await work.began.wait()
        yield launcher, call, work, machine_serves


def test_a_cancelled_call_returns_only_when_the_other_side_has_saved():
    async def scenario():
        async with at_work() as (launcher, call, work, _), serving(launcher, None):
            call.cancel()
            await asyncio.wait([call])
            assert call.cancelled() and work.saved

    asyncio.run(scenario())


def test_silence_ends_a_machines_work_and_the_link_stays_lost():
    async def scenario():
        async with at_work(lease=1) as (launcher, call, work, machine_serves):
            await machine_serves  # the launcher is not serving, so it sends no beat
            assert work.saved
            await launcher.serve(None)
            for asking in (call, launcher.call(Work.run)):
                with pytest.raises(LinkLost):
                    await asking

    asyncio.run(scenario())
