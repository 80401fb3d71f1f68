"""Riders on each stretch between neighbouring stops, and the vehicles that carry them."""
