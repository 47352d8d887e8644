"""Ties a picture to the table, takes the light out of it, and says when it is still."""
