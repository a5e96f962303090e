"""All knowledge of Claude Code: flags, settings, stream, transcripts."""
