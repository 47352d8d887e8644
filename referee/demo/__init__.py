"""A short game on the virtual table."""
