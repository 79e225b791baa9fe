"""The settings of a calendar connector."""

from typing import Annotated

from loomtui.connectors.protocol import Options, ask, note
from loomtui.connectors.web import check_url


class CalendarOptions(Options, frozen=True, kw_only=True):
    url: Annotated[
        str,
        ask(
            "CalDAV or ICS address; leave it out to give a private ICS address as the secret",
            "https://dav.example.com/",
        ),
    ] = ""
    user: Annotated[str, ask("Login name, for CalDAV; none for an ICS address", "sam")] = ""
    calendars: Annotated[tuple[str, ...], note("Only these, by name; new events go in the first")] = ()
    password_command: Annotated[str, note("Prints the password, or the private ICS address")] = ""
    token_command: Annotated[str, note("Prints an OAuth2 access token")] = ""
    days: Annotated[int, note("How far back it reads; it reads a year ahead", ge=0, le=366)] = 30
    ca_file: Annotated[str, note("A private certificate authority, as a PEM file")] = ""

    def __post_init__(self) -> None:
        if self.url or self.is_caldav:
            check_url(self.url)

    @property
    def is_caldav(self) -> bool:
        return bool(self.user or self.token_command)
