"""The Python packages that we need: which are lacking, and how pip adds them to a QGIS.

This runs before any of them is there, and on a Python that may be too old for the rest.
"""
