"""Clusters of stations whose mean days are alike."""
