"""A made-up city, with known habits planted in it."""
