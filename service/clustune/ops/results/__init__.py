"""Stored clusterings: named, explained, applied and downloaded."""
