"""Whether each card keeps to a time of day, or to a pair of stations."""
