"""Follows a game from its table, by keeping several accounts of it and weighing them against each other."""
