"""The game file."""
