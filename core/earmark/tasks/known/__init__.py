"""Models whose evidence is known exactly: the yardstick for explainers."""
