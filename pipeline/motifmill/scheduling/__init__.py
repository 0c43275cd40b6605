"""Batches: job files, what is due, and the history of results."""
