"""Batches: plan, scheduler, attempt, checks, table."""
