"""The same ride in two files: which files share hours, whether they share rides, and which rows."""
