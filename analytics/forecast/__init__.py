"""Forecasts of entries and exits, each with a measure of how wrong such forecasts have been."""
