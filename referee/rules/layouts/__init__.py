"""Terrain layouts: where each piece should stand, and how the table compares."""
