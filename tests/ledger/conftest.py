import pytest

from launcher.ledger.store import Ledger
from launcher.repo.git import Repo


@pytest.fixture
def ledger(repo):
    ledger = Ledger.open(Repo.find(repo.path))
    yield ledger
    ledger.close()
