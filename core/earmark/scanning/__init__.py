"""Sliding a model over recordings of any length."""
