"""Rides chained into trips, and the transfers between them. docs/trips.md has the method."""
