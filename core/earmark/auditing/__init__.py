"""Auditing a model over a whole data set: how it does, what it depends on, and which shortcuts it may have learnt."""
