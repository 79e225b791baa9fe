"""Says in one line why a server could not be reached, whichever library was talking to it."""

import socket
import ssl
from collections.abc import Iterator

from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line


def explain(error: BaseException) -> str:
    chain = list(_causes(error))
    for cause in chain:
        if isinstance(cause, LoomError):
            return str(cause).rstrip(".")
        if isinstance(cause, ssl.SSLCertVerificationError):
            return f"its TLS certificate could not be verified ({cause.verify_message.rstrip('.')})"
        if isinstance(cause, ssl.SSLError) and "WRONG_VERSION_NUMBER" in str(cause):
            return "that port does not start with TLS"
        if isinstance(cause, socket.gaierror):
            return "its host name was not found"
        if isinstance(cause, ConnectionRefusedError):
            return "the connection was refused"
        if isinstance(cause, TimeoutError) or "Timeout" in type(cause).__name__:
            return "it did not answer in time"
        if isinstance(cause, OSError) and cause.filename:
            return f"{cause.filename}: {cause.strerror}"
    first = chain[0]
    return one_line(str(first), 300).rstrip(".") or type(first).__name__


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(20):
        if error is None:
            return
        if isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        else:
            yield error
            error = error.__cause__ or error.__context__
