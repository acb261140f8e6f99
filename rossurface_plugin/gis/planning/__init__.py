"""Areas, their route and their coverage, in the project."""
