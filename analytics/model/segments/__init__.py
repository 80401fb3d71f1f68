"""Segments of riders: how they are found and named, and a segment as a filter."""
