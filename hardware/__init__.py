"""Cameras and dice, real and virtual."""
