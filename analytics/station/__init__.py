"""All that the other analyses know of one station."""
