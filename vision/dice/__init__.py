"""Reads the players' own dice."""
