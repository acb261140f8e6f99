"""Background layers: map tiles, charts and terrain. They are saved with the project."""
