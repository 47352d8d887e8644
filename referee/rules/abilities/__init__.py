"""Abilities: what each kind does to a move or an arrival, and how players write one."""
