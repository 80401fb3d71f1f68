"""The vehicles of each line: their places and, where there is no feed, their headways."""
