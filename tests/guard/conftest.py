import pytest

from tests.rules.support import own_rules


@pytest.fixture
def ruled(repo):
    """A repository with committed rules of its own."""
    repo.commit(own_rules())
    return repo
