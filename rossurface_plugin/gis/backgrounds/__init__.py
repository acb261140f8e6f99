"""What lies behind the surface: tiles, charts and terrain. These layers are the user's."""
