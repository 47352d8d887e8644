"""Trains the two networks in vision/dice/ on virtual dice."""
