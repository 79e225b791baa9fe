"""The event stream: each card and claim that changes, from whichever process."""

import json
from collections.abc import AsyncIterator
from contextlib import aclosing

from fastapi import Request
from sse_starlette import EventSourceResponse

from loomtui.agents.http.guard import bearer
from loomtui.agents.http.routing import AsGuest, OpenLoom, needing, router
from loomtui.domain.guests import Scope
from loomtui.domain.plain import plain


@router.get(
    "/events",
    operation_id="events",
    dependencies=[needing(Scope.READ)],
    response_class=EventSourceResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
)
async def events(request: Request, loom: OpenLoom, guest: AsGuest) -> EventSourceResponse:
    """Server-sent events. First a `card` event for each waiting card, then `ready`, and from then on a `card` or
    `claim` event with the whole value whenever one changes. It ends when the token is revoked.

    Scope: `read`.
    """

    async def stream() -> AsyncIterator[dict[str, str]]:
        ready = False
        async with aclosing(guest.changes()) as changes:
            async for changed in changes:
                if not await loom.tokens.find(bearer(request.headers)):
                    return
                for item in changed:
                    yield {
                        "event": type(item).__name__.lower(),
                        "data": json.dumps(plain(item, loom.settings.clock.zone)),
                    }
                if not ready:
                    ready = True
                    yield {"event": "ready", "data": "{}"}

    return EventSourceResponse(stream())
