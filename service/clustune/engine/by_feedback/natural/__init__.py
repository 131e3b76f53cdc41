"""Hypotheses that follow the table's own structure, found by clusterers and mixture models."""
