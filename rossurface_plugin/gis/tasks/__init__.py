"""The background tasks, and the messages between the engine and the GUI."""
