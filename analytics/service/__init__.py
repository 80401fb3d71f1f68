"""What runs on a date. docs/service.md has the method."""
