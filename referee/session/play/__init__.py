"""Running a game, live or from a recording."""
