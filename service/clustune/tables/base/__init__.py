"""What reading, typing and writing share."""
