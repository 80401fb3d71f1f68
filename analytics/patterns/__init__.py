"""Travel patterns by data polishing, after "A method for extracting travel patterns using data
polishing" (a study of IruCa cards in Kagawa). docs/patterns.md has the method."""
