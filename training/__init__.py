"""Recipes for the bundled models. Run one from the checkout's root: `python -m training.drums`."""
