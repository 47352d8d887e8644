"""Pixels to table and back."""
