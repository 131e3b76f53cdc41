"""Numeric code only: no HTTP, SQL, queue, clock or global random state."""
