"""Cues: things about a recording that may give its class away. Each can be measured, taken out and put in."""
