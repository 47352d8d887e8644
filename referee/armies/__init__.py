"""Army lists: imported, typed and saved."""
