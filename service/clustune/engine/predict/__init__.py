"""Assigning and classifying new rows."""
