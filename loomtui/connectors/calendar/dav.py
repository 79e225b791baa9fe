"""A CalDAV account, through the `caldav` library. The methods block."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from caldav.davclient import DAVClient
from caldav.lib.error import AuthorizationError, DAVError, NotFoundError

from loomtui.clients.failures import explain
from loomtui.clients.tls import require_tls
from loomtui.connectors.calendar.options import CalendarOptions
from loomtui.connectors.protocol import Unanswered
from loomtui.connectors.providers import login_advice
from loomtui.domain.errors import LoomError

logging.getLogger("caldav").propagate = False  # It logs whole events when it mends them.
logging.getLogger("caldav").addHandler(logging.NullHandler())


class Account:
    def __init__(self, client: Any, wanted: tuple[str, ...]) -> None:
        self._client = client
        found = [one for one in client.principal().get_calendars() if "VEVENT" in one.get_supported_components()]
        self.names = [str(calendar.get_display_name()) for calendar in found]
        if missing := [name for name in wanted if name not in self.names]:
            raise LoomError(f"There is no calendar {missing[0]}. The account has: {', '.join(self.names)}.")
        if not found:
            raise LoomError("The account has no calendar.")
        self._calendars = [found[self.names.index(name)] for name in wanted] or found
        self.names = list(wanted) or self.names

    def between(self, start: datetime, end: datetime) -> Iterator[tuple[str, str]]:
        """The calendar's name and the text of each event that touches this span, with its rule unexpanded."""
        for name, calendar in zip(self.names, self._calendars, strict=True):
            for event in calendar.search(start=start, end=end, event=True, expand=False, post_filter=False):
                yield name, event.data

    def find(self, uid: str) -> Any:
        for calendar in self._calendars:
            with suppress(NotFoundError):
                return calendar.get_event_by_uid(uid)
        return None

    def create(self, text: str, calendar: str | None = None) -> None:
        if calendar and calendar not in self.names:
            raise LoomError(f"There is no calendar {calendar}. The account has: {', '.join(self.names)}.")
        with _writing():
            self._calendars[self.names.index(calendar) if calendar else 0].add_event(text)

    def delete(self, event: Any) -> None:
        with _writing():
            event.delete()

    def update(self, event: Any) -> None:
        with _writing():
            # The library would raise the sequence number, which only the organiser may.
            event.save(increase_seqno=False, only_this_recurrence=False)

    @property
    def tells_others(self) -> bool:
        """Whether the server sends invitations and answers by itself (RFC 6638)."""
        return bool(self._client.supports_scheduling())


@contextmanager
def account(options: CalendarOptions, secret: str) -> Iterator[Account]:
    require_tls(options.url)
    host = urlsplit(options.url).hostname
    client = DAVClient(
        options.url,
        username=options.user or None,
        password=secret,
        auth_type="bearer" if options.token_command else None,
        timeout=max(1, round(options.timeout)),
        ssl_verify_cert=str(Path(options.ca_file).expanduser()) if options.ca_file else True,
        enable_rfc6764=False,  # DNS could otherwise name a server that the user did not.
        rate_limit_handle=False,
    )
    try:
        with client:
            yield Account(client, options.calendars)
    except AuthorizationError as error:
        refused = f"The CalDAV server {host} refused the login or the request: {error.reason}."
        raise LoomError(f"{refused} {login_advice(options.url)}".strip()) from None
    except (DAVError, OSError) as error:
        raise LoomError(f"The CalDAV server {host} failed: {explain(error)}.") from None


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unanswered(f"The CalDAV server did not say whether it saved the event: {explain(error)}.") from None
