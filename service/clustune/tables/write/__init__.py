"""From rows to a file."""
