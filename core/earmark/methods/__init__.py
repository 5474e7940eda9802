"""The three choices that make an explanation method: a mask, a sampling and a surrogate. Each has one table."""
