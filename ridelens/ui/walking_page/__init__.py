"""The parts of the Walking and Live PMI pages. All that changes stored data is in `editing`."""
