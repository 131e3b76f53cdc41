"""From columns in the user's units to points."""
