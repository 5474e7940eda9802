"""The default method: a search that finds which stretches matter, and then where in each the evidence lies.

Every figure is a difference between two queries that differ in one stretch alone. So sound that the model never uses
gets no importance, whatever else the model does.
"""
