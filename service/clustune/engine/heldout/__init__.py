"""Scores on rows that a search never saw."""
