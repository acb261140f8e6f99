"""Quality checks of the growing surface, its objects on the map, and the report."""
