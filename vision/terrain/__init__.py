"""The outlines, floors and walls of the terrain."""
