"""The `ridelens` command."""
