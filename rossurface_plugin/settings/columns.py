"""Parses the Columns setting, which says what each column of a table of soundings holds."""

ROLES = ("latitude", "longitude", "x", "y", "depth", "elevation", "altitude", "confidence", "time")
_SHORT = {"lat": "latitude", "lon": "longitude", "lng": "longitude", "z": "elevation"}


def column_roles(text: str) -> dict[str, str]:
    """Maps each role to a column's title or number, from `lat,lon,-,depth` or `depth=Ping`."""
    roles: dict[str, str] = {}
    for number, item in enumerate(text.split(","), 1):
        word, is_named, column = (part.strip() for part in item.partition("="))
        if word in ("", "-") and not is_named:
            continue
        role = _SHORT.get(word.lower(), word.lower())
        if role not in ROLES or role in roles or (is_named and not column):
            raise ValueError(f"must list some of {', '.join(ROLES)}, each once, or - to skip one")
        roles[role] = column or str(number)
    return roles
