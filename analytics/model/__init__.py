"""The nouns of transit that several methods share."""
