"""Walking tracks: reading them, storing them, and following a sensor that writes them."""
