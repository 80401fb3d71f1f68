"""Before and after: real change, told from noise. docs/change.md has the method."""
