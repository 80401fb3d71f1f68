"""Files on their way into a dataset: opened, planned, read, and described to whoever loads them."""
