"""Installs the missing Python packages. This folder must not import any of them."""
