"""All git: trees, snapshots, worktrees, merges."""
