"""The symbolic check."""
