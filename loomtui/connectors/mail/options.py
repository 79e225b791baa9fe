"""The settings of a mail connector."""

from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from loomtui.connectors.protocol import Options, ask, note

# The scheme says how a connection is secured: TLS from the start, STARTTLS, or not at all (this machine only).
_PORTS = {"imaps": 993, "imap": 143, "imap+plain": 143, "smtps": 465, "smtp": 587, "smtp+plain": 25}


@dataclass(frozen=True, slots=True)
class Server:
    host: str
    port: int
    scheme: str

    @classmethod
    def at(cls, address: str, protocol: str) -> "Server":
        """A bare host name means IMAP over TLS, or SMTP with STARTTLS; a well-known port says otherwise."""
        parts = urlsplit(address if "://" in address else f"//{address}")
        usual = {143: "imap", 465: "smtps"}.get(parts.port or 0, "imaps" if protocol == "imap" else "smtp")
        scheme = parts.scheme or usual
        if not parts.hostname or parts.username or scheme not in _PORTS or not scheme.startswith(protocol):
            raise ValueError(f"`{protocol}` must look like {protocol}.example.com or {protocol}s://HOST:PORT")
        return cls(parts.hostname, parts.port or _PORTS[scheme], scheme)

    @property
    def tls(self) -> bool:
        return self.scheme.endswith("s")

    @property
    def plain(self) -> bool:
        return self.scheme.endswith("+plain")

    @property
    def lacking_encryption(self) -> str:
        return f"{self} offers no encryption. If it is on this machine, write it as {self.scheme}+plain://{self}."

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


class MailOptions(Options, frozen=True, kw_only=True):
    imap: Annotated[str, ask("IMAP server; none for Gmail, iCloud, Fastmail, Yahoo or Outlook", "imap.example.com")] = (
        ""
    )
    smtp: Annotated[str, ask("SMTP server, if it is to send", "smtp.example.com")] = ""
    user: Annotated[str, ask("Login name; by default your first address", "sam@example.com")] = ""
    maildir: Annotated[str, note("A Maildir to read in place of IMAP")] = ""
    address: Annotated[str, note("The address to send from; by default the login name, or your first")] = ""
    password_command: Annotated[str, note("Prints the password")] = ""
    token_command: Annotated[str, note("Prints an OAuth2 access token, for XOAUTH2")] = ""
    folders: Annotated[tuple[str, ...], note("Folders to read, besides sent mail")] = ("INBOX",)
    archive: Annotated[bool, note("Also read the archive, for mail that left the inbox between polls")] = True
    sent_folder: Annotated[str, note("Only if it is not found by itself")] = ""
    drafts_folder: Annotated[str, note("Only if it is not found by itself")] = ""
    save_sent: Annotated[bool, note("Put a copy of sent mail in the sent folder")] = True
    days: Annotated[int, note("How far back the first IMAP sync goes", ge=0, le=36_500)] = 90
    ca_file: Annotated[str, note("A private certificate authority, as a PEM file")] = ""

    def __post_init__(self) -> None:
        if bool(self.imap) == bool(self.maildir):
            raise ValueError("give either `imap` or `maildir`")
        for protocol, address in (("imap", self.imap), ("smtp", self.smtp)):
            if address:
                Server.at(address, protocol)


@dataclass(frozen=True, slots=True, repr=False)
class Login:
    user: str
    secret: str | None
    is_token: bool
