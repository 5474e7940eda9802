"""Cues: things about a recording that may give its class away. Each can be measured, taken out and put in.

These import bare `scipy`, whose parts load on first use: a stored audit opens without them.
"""
