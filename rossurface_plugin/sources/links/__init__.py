"""The live links to a vehicle."""
