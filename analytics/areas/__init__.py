"""Stations gathered into areas, and the flows between those. docs/areas.md has the method."""
