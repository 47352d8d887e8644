"""Trains the network in vision/ on virtual tables. Not installed with the product."""
