"""The one place where the bytes of a user's file become text."""

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "latin_1"]


def decoded(data: bytes) -> str:
    """Returns the text, with a line feed alone at the end of each line."""
    from charset_normalizer import from_bytes  # the command's help does not need it

    # Letter statistics mislead in a file of numbers, so only one character is sampled for them.
    text = from_bytes(data, steps=1, chunk_size=1, threshold=10, cp_isolation=_ENCODINGS).best()
    return str(text).replace("\r\n", "\n").replace("\r", "\n")
