"""The sounds of the bundled tasks: a drum synthesizer, and clips made from its kits or from real ones."""
