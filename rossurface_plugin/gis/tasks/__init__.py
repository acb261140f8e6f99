"""A survey's task, and all that passes between its engine and the GUI."""
