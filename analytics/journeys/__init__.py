"""How long rides take. docs/journeys.md has the method."""
