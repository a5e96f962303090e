"""Lend a worktree what is installed in the checkout: packages, included files and submodules."""
