"""The text of a file that an editor may have saved."""

import codecs


def decoded(data: bytes, errors: str = "strict") -> str:
    """UTF-8 or Notepad's UTF-16, with every line ending in a line feed alone."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_wide else "utf-8-sig", errors)
    return text.replace("\r\n", "\n").replace("\r", "\n")
