"""Ridership over the years."""
