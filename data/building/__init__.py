"""All loads together: from the rows read to the rides that analyses see."""
