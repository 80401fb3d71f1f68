"""Stations clustered by the curves of their mean days."""
