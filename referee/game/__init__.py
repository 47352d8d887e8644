"""State, commands and events."""
