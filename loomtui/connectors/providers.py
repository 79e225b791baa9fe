"""The big mail and calendar providers: their servers, and what each wants in place of an ordinary password.

Only this table is consulted. Asking DNS or a directory of settings would contact something that the user did not name.
"""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from loomtui.domain.errors import BadInput


@dataclass(frozen=True, slots=True)
class Provider:
    name: str  # may be typed in place of a server, for an address at a domain of one's own
    domains: tuple[str, ...]
    imap: str
    smtp: str
    login: str  # what to log in with, and where to get it
    caldav: str = ""
    ics: str = ""  # where to find a private calendar address, if there is no CalDAV with a password
    takes_passwords: bool = True


_MICROSOFT_LOGIN = (
    "Microsoft takes no password, only OAuth. Install the token program oama, run `oama authorize microsoft ADDRESS "
    "--device`, and set token_command to `oama access ADDRESS`. docs/connectors.md has the steps."
)
_MICROSOFT_ICS = (
    "Outlook has no CalDAV. In Outlook on the web, publish the calendar under Settings, Calendar, Shared calendars. "
    "Leave `url` and `user` out, and give the ICS link as the secret."
)
PROVIDERS = (
    Provider(
        "gmail",
        ("gmail.com", "googlemail.com"),
        "imap.gmail.com",
        "smtp.gmail.com",
        "Gmail needs an app password, not your usual one. Turn on 2-Step Verification, then make one at "
        "https://myaccount.google.com/apppasswords.",
        ics="Google Calendar takes no password. Copy the calendar's secret address in iCal format from its settings. "
        "Leave `url` and `user` out, and give that address as the secret.",
    ),
    Provider(
        "icloud",
        ("icloud.com", "me.com", "mac.com"),
        "imap.mail.me.com",
        "smtp.mail.me.com",
        "iCloud needs an app-specific password, not your usual one. Make one at https://account.apple.com, under "
        "Sign-In and Security.",
        caldav="https://caldav.icloud.com/",
    ),
    Provider(
        "fastmail",
        ("fastmail.com", "fastmail.fm"),
        "imap.fastmail.com",
        "smtp.fastmail.com:465",
        "Fastmail needs an app password, not your usual one. Make one under Settings, Privacy & Security.",
        caldav="https://caldav.fastmail.com/dav/",
    ),
    Provider(
        "yahoo",
        ("yahoo.com", "ymail.com"),
        "imap.mail.yahoo.com",
        "smtp.mail.yahoo.com:465",
        "Yahoo needs an app password, not your usual one. Make one at https://login.yahoo.com/account/security.",
        caldav="https://caldav.calendar.yahoo.com/",
    ),
    Provider(
        "microsoft",
        ("onmicrosoft.com",),
        "outlook.office365.com",
        "smtp.office365.com",
        _MICROSOFT_LOGIN,
        ics=_MICROSOFT_ICS,
        takes_passwords=False,
    ),
    Provider(
        "outlook",
        ("outlook.com", "hotmail.com", "live.com", "msn.com"),
        "outlook.office365.com",
        "smtp-mail.outlook.com",
        _MICROSOFT_LOGIN,
        ics=_MICROSOFT_ICS,
        takes_passwords=False,
    ),
)


def completed(table: dict[str, Any], own_address: str = "") -> dict[str, Any]:
    """A new connector's table, with the servers that its address implies. A server that was typed is left alone."""
    address = table.get("user") or table.get("address") or own_address
    if table["kind"] == "mail" and not table.get("maildir"):
        provider = _named(table["imap"]) if table.get("imap") else _of_address(address)
        if provider:
            table = table | {"imap": provider.imap, "smtp": table.get("smtp") or provider.smtp}
            table |= {"user": address} if address else {}
        elif not table.get("imap"):
            names = ", ".join(provider.name for provider in PROVIDERS)
            raise BadInput(f"Give either `imap` or `maildir`. `imap` is a server's name, or one of {names}.")
        serving = _at(table["imap"])
        if serving and not serving.takes_passwords and not table.get("token_command"):
            raise BadInput(serving.login.replace("ADDRESS", address or "ADDRESS"))
    elif table["kind"] == "calendar":
        provider = _named(table["url"]) if table.get("url") else _of_address(table.get("user", ""))
        if provider and not provider.caldav:
            raise BadInput(provider.ics)
        if provider:
            table = table | {"url": provider.caldav, "user": address}
    return table


def login_advice(server: str) -> str:
    """What to log in with at this IMAP or CalDAV server, or nothing if it is no known provider's."""
    provider = _at(server)
    return provider.login if provider else ""


def advice_for(table: dict[str, Any]) -> str:
    return login_advice(table.get("imap") or table.get("url") or "")


def _named(name: str) -> Provider | None:
    return next((provider for provider in PROVIDERS if provider.name == name.lower()), None)


def _of_address(address: str) -> Provider | None:
    domain = "." + address.partition("@")[2].lower()
    for provider in PROVIDERS:
        if any(domain.endswith(f".{known}") for known in provider.domains):
            return provider
    return None


def _at(server: str) -> Provider | None:
    for provider in PROVIDERS:
        if server and _host(server) in (provider.imap, _host(provider.caldav)):
            return provider
    return None


def _host(server: str) -> str | None:
    try:
        return (urlsplit(server if "://" in server else f"//{server}").hostname or "") if server else None
    except ValueError:
        return ""
