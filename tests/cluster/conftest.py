import os

import pytest

from benchmarks.hosts import on_loopback


@pytest.fixture
def cluster(tmp_path):
    """A cluster's folder and its launcher's host. Nothing runs yet."""
    with on_loopback(tmp_path, os.environ) as cluster:
        yield cluster
