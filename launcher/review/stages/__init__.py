"""What each role is given, what it may hand over, and what it owes before it has finished."""
