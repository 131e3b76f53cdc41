"""The distance, assignment and k-means, compiled."""
