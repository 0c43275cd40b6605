"""Estimates of a census, with their standard errors."""
