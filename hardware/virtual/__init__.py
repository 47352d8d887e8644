"""A table drawn into camera frames. It knows no game."""
