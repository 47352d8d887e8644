"""Measures the terrain from a walk round the table. `surveying` runs the steps in order."""
