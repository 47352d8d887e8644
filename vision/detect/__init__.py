"""Finds the bases and hulls in one camera's picture."""
