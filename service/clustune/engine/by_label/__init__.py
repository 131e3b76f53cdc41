"""Learning from a label column."""
