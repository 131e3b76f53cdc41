"""Types and plumbing that every other part of the engine uses."""
