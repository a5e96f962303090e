"""How each role's work is shared out, what a part may hand over, and what it owes before it has finished."""
