"""Rider features, and the segments that they lead to. docs/segments.md has the method."""
