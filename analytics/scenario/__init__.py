"""What a change of service would do to today's riders. docs/what-if.md has the method."""
