"""Getting a table ready to play on."""
