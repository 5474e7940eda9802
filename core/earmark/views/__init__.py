"""Naming an explanation in a link, a star or a command."""
