"""Explaining one clip: the model's answers, the explainers, and the result."""
