"""One folder a method: tables in, tables out."""
