"""Learning from an analyst: a posterior over the grouping that they have in mind."""
