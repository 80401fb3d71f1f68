"""Riders against places. docs/crowding.md has the method."""
