"""Paints measured tiles into a raster, and shows that on the map."""
