"""Tasks: a model with labelled recordings."""
