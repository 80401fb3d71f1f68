"""What is sent: reports, slides, images, tables and GeoJSON. Small cells are withheld from all."""
