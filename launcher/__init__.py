"""Start Claude Code sessions from rules kept in git, and enforce those rules in code."""
