"""Finding the Python packages that are missing, and adding them to QGIS with pip.

This runs before any of them is installed, and on a Python that may be too old for the rest.
"""
