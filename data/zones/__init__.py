"""Named polygons from GeoJSON: districts of a city, or zones of a hall."""
