"""Rewrite rules. They work on lines as written, and only propose: each line is then checked."""
