"""Reading what the user brings: audio, events and label files."""
