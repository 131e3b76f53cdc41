"""Scores of a clustering: rewards, validity indices and comparisons."""
