"""Hypotheses that people make up: themes on a few columns, and rules of thresholds."""
