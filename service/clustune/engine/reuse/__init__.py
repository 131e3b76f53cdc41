"""Experience: collecting it from one session, and reusing it in another."""
