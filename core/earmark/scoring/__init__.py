"""Scoring an explanation against the ground truth and against the model."""
