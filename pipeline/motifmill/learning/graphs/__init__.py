"""Classifying whole networks."""
