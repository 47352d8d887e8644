"""The referee: rules, the game, its record and its dashboard."""
