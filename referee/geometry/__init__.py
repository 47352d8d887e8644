"""Gaps, free ground and shortest paths."""
