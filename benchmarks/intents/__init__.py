"""Groupings that analysts want of real tables."""
