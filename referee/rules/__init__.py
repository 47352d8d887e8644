"""Shared checks, and a package for each game."""
