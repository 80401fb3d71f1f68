"""Riders who are regular in time, in place, or both. docs/trips.md has the method."""
