"""The parts of the world in which a depth or a height with no unit may well be in feet."""

# Each box is west, south, east and north. They are generous, because a question does no harm.
_BOXES = (
    (-125, 31, -52, 60),  # the United States, and the south of Canada
    (-107, 25.5, -79, 31),  # Texas and the Gulf coast
    (-180, 50, -64, 84),  # Alaska, and the north of Canada
    (172, 51, 180, 54),  # the western Aleutians
    (-83.5, 23.3, -72, 28),  # the south of Florida, and the Bahamas
    (-68, 17.5, -64, 18.8),  # Puerto Rico and the Virgin Islands
    (-179, 18, -154, 29),  # Hawaii
    (144, 13, 146.5, 21),  # Guam and the Marianas
    (-171.2, -14.7, -168, -14),  # American Samoa
    (-11.6, 4.2, -7.3, 8.6),  # Liberia
    (92.5, 15, 98.5, 28),  # Myanmar
)


def are_feet_usual(longitude: float, latitude: float) -> bool:
    longitude = (longitude + 180) % 360 - 180
    return any(
        west <= longitude <= east and south <= latitude <= north
        for west, south, east, north in _BOXES
    )
