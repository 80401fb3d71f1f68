"""Loads, headways and punctuality from counters on vehicles. docs/vehicles.md has the method."""
