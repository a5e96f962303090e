"""The pool of worktrees in which workers and checks run, and the dependencies that they borrow."""
