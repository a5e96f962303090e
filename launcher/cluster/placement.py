"""Which machine gets the next job."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass


@dataclass
class Load:
    name: str
    jobs: int
    busy: int = 0
    freed: float = 0
    """When a job last ended."""

    @property
    def has_room(self) -> bool:
        return self.busy < self.jobs


def choose(loads: Iterable[Load], preferred: Collection[str]) -> Load | None:
    """A preferred machine if one has room, else the least busy. None if all are full.

    Of equals it takes the one that has had room longest. Where a job has only just ended, the same unit
    is likely to be back for its next step.
    """
    free = [load for load in loads if load.has_room]
    return min(
        free, key=lambda load: (load.name not in preferred, load.busy / load.jobs, load.freed), default=None
    )
