"""Counters on vehicles: the ons and offs at each stop of each trip."""
