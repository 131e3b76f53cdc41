"""What an analyst is shown of a clustering."""
