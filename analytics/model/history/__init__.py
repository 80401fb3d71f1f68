"""Riders day by day over the years: the calendar, the usual level, the season and lasting shifts."""
