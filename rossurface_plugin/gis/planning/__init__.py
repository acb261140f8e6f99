"""Survey areas, their route and their coverage, as layers of the project."""
