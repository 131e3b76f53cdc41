"""A clustering as one SELECT, which assigns rows where they are stored."""
