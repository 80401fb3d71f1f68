"""What became of the rows, and what in the data could skew a result."""
