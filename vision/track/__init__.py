"""Turns detections into one set of tracks."""
