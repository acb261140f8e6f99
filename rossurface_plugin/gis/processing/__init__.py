"""The Processing tools. They run the same jobs as the command, and need no desktop."""
