"""Moving a session to a later version of its dataset."""
