"""The dock: the status banner and the pages below it."""
