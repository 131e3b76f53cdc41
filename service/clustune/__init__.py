"""Adaptive clustering: learns the weights of a distance from labels or a few ratings."""
