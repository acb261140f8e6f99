"""Why rosbridge cannot be reached, in words, and the check of its certificate."""

import os
import socket
import ssl

from ...errors import LinkError
from ...settings import Settings

_WINDOWS_REFUSED = 1225  # ERROR_CONNECTION_REFUSED


def verifying_context(settings: Settings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.ca_file)
    except OSError:
        raise LinkError(f"{settings.ca_file} cannot be read as a PEM certificate.") from None


def explain_failure(url: str, error: Exception) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = str(error.verify_message).rstrip(".")
        return f"The certificate of {url} is not trusted ({cause}): give it as --ca-file."
    if isinstance(error, ssl.SSLError):
        return f"No TLS connection can be made to {url}: try ws:// for wss://."
    if isinstance(error, socket.gaierror):
        cause = "the host's name is unknown"
    elif (
        isinstance(error, ConnectionRefusedError)
        or getattr(error, "winerror", 0) == _WINDOWS_REFUSED
    ):
        cause = "connection refused"  # on Windows its errno is 22, "invalid argument"
    elif isinstance(error, OSError) and hasattr(error, "winerror") and error.strerror:
        cause = error.strerror.rstrip(".").lower()
    elif isinstance(error, OSError) and error.errno:
        cause = os.strerror(error.errno).lower()
    else:
        cause = str(error)[:120] or "no answer"
    return f"Cannot reach {url} ({cause}): check the address, the network and that rosbridge runs."
