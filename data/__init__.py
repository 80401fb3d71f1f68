"""Files in, stored tables out."""
