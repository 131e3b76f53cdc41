"""How a job of any kind advances, a leased slice at a time."""
