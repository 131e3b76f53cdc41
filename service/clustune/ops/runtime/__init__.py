"""What a process needs before any use case: database, caches, tokens and metrics."""
