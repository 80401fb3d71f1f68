"""Entries and exits by station and hour, as operators publish them."""
