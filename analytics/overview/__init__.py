"""How many rides, when, where and of which fare types."""
