"""The kinds of connector. A new one subclasses `Connector` and gets a row here, or an entry point in its package."""

import re
from contextlib import suppress
from functools import cache
from pkgutil import resolve_name
from typing import Any

import msgspec

from loomtui.connectors.protocol import Connector, Options, OwnAction
from loomtui.domain.errors import BadInput, LoomError

ENTRY_POINTS = "loomtui.connectors"

_BUILT_IN = {
    "mail": "loomtui.connectors.mail.connector:MailConnector",
    "calendar": "loomtui.connectors.calendar.connector:CalendarConnector",
    "folder": "loomtui.connectors.folder:FolderConnector",
    "git": "loomtui.connectors.git:GitConnector",
    "github": "loomtui.connectors.github.connector:GitHubConnector",
    "feed": "loomtui.connectors.feed:FeedConnector",
    "mcp": "loomtui.connectors.mcp.connector:McpConnector",
}
_UNLISTED = {"demo": "loomtui.demo.post:DemoPost"}


def names() -> list[str]:
    return list(_BUILT_IN | _installed())


def load(kind: object) -> type[Connector[Any]]:
    if not (target := (_BUILT_IN | _UNLISTED).get(str(kind)) or _installed().get(str(kind))):
        raise BadInput(f"`kind` is {kind!r}; it must be one of {', '.join(names())}.")
    try:
        found = resolve_name(target)
    except Exception as error:
        raise LoomError(f"The connector kind {kind} ({target}) could not be loaded: {error}") from error
    if not (isinstance(found, type) and issubclass(found, Connector)):
        raise LoomError(f"The connector kind {kind} ({target}) is not a subclass of Connector.")
    return found


def about(kind: str) -> str:
    try:
        return load(kind).about
    except LoomError as error:  # One broken package must not hide the other kinds.
        return str(error)


def own_actions() -> list[OwnAction]:
    """Those that installed packages bring."""
    found: list[OwnAction] = []
    for kind in _installed():
        with suppress(LoomError):  # `about` reports a broken package.
            found += load(kind).own_actions
    return found


def options_from(table: dict[str, Any]) -> Options:
    options_type = load(table.get("kind")).options_type
    try:
        return msgspec.convert(table, options_type, strict=False)
    except msgspec.ValidationError as error:
        raise BadInput(_plain(str(error))) from None


def _plain(message: str) -> str:
    problem, _, key = message.partition(" - at `$.")
    if unknown := re.match(r"Object contains unknown field `(.*)`", problem):
        if unknown[1].lower() in ("password", "token", "secret", "api_key"):
            return f"`{unknown[1]}`: secrets do not belong in the settings. Set-up asks for one and stores it safely."
        problem = f"there is no setting `{unknown[1]}`"
    elif missing := re.match(r"Object missing required field `(.*)`", problem):
        problem = f"`{missing[1]}` is needed"
    return f"`{key}: {problem}." if key else f"{problem[0].upper()}{problem[1:]}."


@cache
def _installed() -> dict[str, str]:
    from importlib.metadata import entry_points

    return {point.name: point.value for point in entry_points(group=ENTRY_POINTS) if point.name not in _BUILT_IN}
