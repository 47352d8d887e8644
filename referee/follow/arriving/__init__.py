"""Explains bases that come: who has arrived, from where, and whether it was placed by the rules."""
