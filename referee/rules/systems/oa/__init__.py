"""Orbital Assault, for Horus Heresy."""
