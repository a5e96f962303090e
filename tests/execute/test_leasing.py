"""Jobs take turns with the worktrees that exist, and make more only when they have waited long enough."""

import asyncio
import os

import pytest

from launcher.execute.leasing import Leasing
from launcher.repo.git import Repo
from launcher.worktrees.pool import Pool

CORES = os.cpu_count()


@pytest.fixture
def pool(repo):
    return Pool(Repo.find(repo.path))


def run_jobs(leasing, count, work):
    """The worktree of each job, in the order in which they got one."""
    given = {}

    async def job(number):
        async with leasing.lease(None) as worktree:
            given[number] = worktree.path
            await work()

    async def all_jobs():
        await asyncio.gather(*map(job, range(count)))

    asyncio.run(all_jobs())
    return given


def test_short_jobs_take_turns_in_one_worktree_for_each_core(pool):
    given = run_jobs(Leasing(pool, patience=3600), CORES + 5, lambda: asyncio.sleep(0.05))
    assert list(given) == list(range(CORES + 5))
    assert len(set(given.values())) <= CORES


def test_long_jobs_each_get_a_worktree(pool):
    all_at_work = asyncio.Barrier(CORES + 3)
    given = run_jobs(Leasing(pool, patience=0.05), CORES + 3, all_at_work.wait)
    assert len(set(given.values())) == CORES + 3


def test_a_job_that_is_cancelled_while_it_gets_a_worktree_hands_it_back(pool):
    async def cancelled():
        job = asyncio.create_task(Leasing(pool, patience=0).lease(None).__aenter__())
        await asyncio.sleep(0)
        job.cancel()
        await asyncio.wait([job])

    asyncio.run(cancelled())
    assert pool.lease().path.parent.name == "work-0"
