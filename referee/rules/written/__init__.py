"""Matches and situations that are written down, and the verdicts on them."""
