"""A few threshold rules that imitate a clustering."""
