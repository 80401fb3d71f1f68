"""Abnormal walking and the passenger mobility index (PMI), from tracks in a station hall."""
