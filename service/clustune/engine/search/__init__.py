"""The beam search with Q-learning: states, actions and strategies."""
