"""Turns the surface into colours, legends and meshes, for any toolkit to draw."""
