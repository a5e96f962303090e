from tests.worktrees.conftest import found, lease, pool  # noqa: F401
