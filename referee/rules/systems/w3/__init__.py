"""Warhammer 40,000, 3rd edition."""
