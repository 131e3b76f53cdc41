"""Starting a session from the experience of another."""
