"""Definitions that are copied, as they stand, into the generated modules that need them."""
