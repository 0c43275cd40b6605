"""Spectral clusters, trusses and roles: what is made of a network's motifs."""
