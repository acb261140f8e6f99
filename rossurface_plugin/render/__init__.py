"""Turns the surface into colours, legends and meshes, for any toolkit to draw.

A floor goes through `relief` (holes are filled), `painter` (a value and a shade for each cell), and
then `mosaic` for the map or `mesh` for the 3D view. A cave has `cave_painter` and `cave_patches`.
"""
