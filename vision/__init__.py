"""Frames to what stands where."""
