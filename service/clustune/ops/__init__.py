"""The use cases. They own the transactions, and take and return wire models."""
