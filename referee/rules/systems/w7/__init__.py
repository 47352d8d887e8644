"""Warhammer 40,000, 7th edition."""
