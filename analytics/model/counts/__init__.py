"""Entries and exits by station and hour, from count files or from rides."""
