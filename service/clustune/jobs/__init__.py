"""The queue, the workers and the sweep."""
