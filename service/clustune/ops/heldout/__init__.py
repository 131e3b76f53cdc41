"""Evaluations and verdicts."""
