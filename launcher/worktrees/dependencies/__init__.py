"""What a worktree holds besides its commit: dependencies, included files and submodules."""
