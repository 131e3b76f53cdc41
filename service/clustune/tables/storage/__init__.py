"""The forms in which rows are kept."""
