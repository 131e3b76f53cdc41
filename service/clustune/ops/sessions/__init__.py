"""A session's life, its search and its trace."""
