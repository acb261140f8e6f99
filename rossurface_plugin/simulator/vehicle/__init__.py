"""A copter, a boat or an ROV: how it moves, and how it speaks MAVLink."""
