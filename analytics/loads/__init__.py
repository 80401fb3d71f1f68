"""Riders on each stretch of each line. docs/areas.md has the method."""
