"""The parts of `Walking`, one for each question that it answers."""
