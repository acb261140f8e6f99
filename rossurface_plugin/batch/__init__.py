"""Whole jobs from files to files, shared by the command, Processing and the Python API."""
