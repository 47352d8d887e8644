"""Warhammer 40,000, 10th and 11th editions."""
