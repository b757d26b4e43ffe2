"""Derivations, results and functions, for people to look at."""
