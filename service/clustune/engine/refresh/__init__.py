"""Following a clustering to another version of its table."""
