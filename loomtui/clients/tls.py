"""TLS is always verified, and a secret never travels without it."""

import ssl
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from loomtui.domain.errors import LoomError


def tls_context(ca_file: str | None) -> ssl.SSLContext:
    """Certificates and host names are always checked. `ca_file` adds a private authority to the system's."""
    import certifi

    context = ssl.create_default_context()
    if not context.cert_store_stats()["x509"]:  # Python from python.org on macOS finds none.
        context.load_verify_locations(certifi.where())
    if ca_file:
        try:
            context.load_verify_locations(Path(ca_file).expanduser())
        except OSError as error:
            raise LoomError(f"Cannot use the ca_file {ca_file}: {error.strerror}.") from None
    return context


def require_loopback(host: str) -> None:
    """Called before a secret is sent without TLS."""
    with suppress(ValueError):
        if host == "localhost" or ip_address(host).is_loopback:
            return
    raise LoomError(f"A password or token is never sent to {host} without TLS. Use the server's encrypted address.")


def require_tls(url: str) -> None:
    if (parts := urlsplit(url)).scheme == "http":
        require_loopback(parts.hostname or "")
