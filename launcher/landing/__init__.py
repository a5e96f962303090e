"""Bring a result into the checkout or onto a branch, in the user's name: all of it, or nothing."""
