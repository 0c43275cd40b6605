"""Folders, run.json, publishing, locks and checkpoints."""
