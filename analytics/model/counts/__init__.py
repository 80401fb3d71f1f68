"""Entries and exits by station, from whichever source has them."""
