"""The dock: the strip that is always in sight, and the pages beneath it."""
