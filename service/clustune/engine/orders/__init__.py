"""Orders: folded from the log into `Constraints`, and carried out on any clustering."""
