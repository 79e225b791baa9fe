"""The routes under /v1. Each is a line or two over the facade."""

from typing import Annotated, Any

from fastapi import Body, Query

from loomtui.agents.http import bodies
from loomtui.agents.http.routing import AsGuest, Limit, OpenLoom, Warned, channel, route
from loomtui.connectors.hub import ConnectorStatus
from loomtui.domain.audit import AuditEntry, ChainCheck
from loomtui.domain.cards import Card
from loomtui.domain.claims import Claim
from loomtui.domain.context import WorkingContext
from loomtui.domain.goals import Task
from loomtui.domain.guests import Scope
from loomtui.domain.records import Hit, Layer, Record
from loomtui.domain.reports import Overview
from loomtui.domain.runs import RunEntry
from loomtui.operations.guest import Ticked


@route("GET", "/memory/search", Scope.READ)
async def search(
    guest: AsGuest, q: str, k: Limit = 10, layer: Layer | None = None, as_of: bodies.Time | None = None
) -> list[Hit]:
    """Hybrid recall, best first."""
    return await guest.search(q, k, [layer] if layer else [], as_of)


@route("GET", "/memory/claims", Scope.READ)
async def state(guest: AsGuest, as_of: bodies.Time | None = None, all: bool = False) -> list[Claim]:
    """The claims that hold, or held at `as_of`; with `all`, those of every status."""
    return await guest.state(as_of, every_status=all)


@route("POST", "/memory/claims", Scope.PROPOSE)
async def remember(guest: AsGuest, body: bodies.NewClaim) -> Claim:
    """Store a claim as the caller's inference."""
    return await guest.remember(body.text, body.kind, body.about, hypothesis=body.hypothesis)


@route("GET", "/memory/items/{id}", Scope.READ)
async def read(guest: AsGuest, id: str) -> Claim | Record:
    """One claim or record."""
    return await guest.read(id)


@route("GET", "/context", Scope.READ)
async def context(
    guest: AsGuest, task: str = "", budget: Annotated[int, Query(ge=1, le=10**6)] = 2000
) -> WorkingContext:
    """The working context for a task, within a budget of tokens."""
    return await guest.context(task, budget)


@route("GET", "/resume", Scope.READ)
async def resume(guest: AsGuest) -> Overview:
    """The goal, what changed, what holds, what is next and what waits."""
    return await guest.resume()


@route("GET", "/tasks", Scope.READ)
async def tasks(guest: AsGuest) -> list[Task]:
    """The frontier, in the order to take it."""
    return await guest.tasks()


@route("POST", "/tasks/{id}", Scope.PROPOSE)
async def update_task(guest: AsGuest, id: str, body: bodies.TaskUpdate) -> Task:
    """Move a task on."""
    return await guest.update_task(id, **body.model_dump())


@route("GET", "/cards", Scope.READ)
async def cards(guest: AsGuest, all: bool = False) -> list[Card]:
    """The waiting cards, most urgent first; with `all`, the others too."""
    return await guest.cards(every_status=all)


@route("POST", "/cards", Scope.PROPOSE)
async def propose(guest: AsGuest, body: bodies.NewCard) -> Card:
    """Put a decision in the user's queue."""
    return await guest.propose(**body.model_dump())


@route("GET", "/cards/{id}", Scope.READ)
async def card(guest: AsGuest, id: str) -> Card:
    """One card, with its ruling and receipt once it has them."""
    return await guest.card(id)


@route("POST", "/cards/{id}/approve", Scope.RULE)
async def approve(loom: OpenLoom, id: str, body: bodies.Approval) -> Card:
    """Do what the card says. Answers once there is a receipt."""
    await loom.cards.look(id, body.digest)
    return await loom.cards.approve(id, choice=body.choice, seen=body.digest, channel=channel())


@route("POST", "/cards/{id}/edit", Scope.RULE)
async def edit(loom: OpenLoom, id: str, body: bodies.Edit) -> Card:
    """Replace the card's draft."""
    return await loom.cards.edit(id, body.text, channel=channel())


@route("POST", "/cards/{id}/later", Scope.RULE)
async def later(loom: OpenLoom, id: str, body: bodies.Later) -> Card:
    """Snooze the card."""
    return await loom.cards.later(id, body.until, channel=channel())


@route("POST", "/cards/{id}/skip", Scope.RULE)
async def skip(loom: OpenLoom, id: str, body: bodies.Skip) -> Card:
    """Decline the card."""
    return await loom.cards.skip(id, body.reason, channel=channel())


@route("POST", "/cards/{id}/undo", Scope.RULE)
async def undo(loom: OpenLoom, id: str) -> Card:
    """Take back the card's last ruling."""
    return await loom.cards.undo(id, channel=channel())


@route("GET", "/runs", Scope.READ)
async def runs(guest: AsGuest, limit: Limit = 50) -> list[RunEntry]:
    """The runs of the last week, newest first."""
    return await guest.runs(limit)


@route("POST", "/runs/tick", Scope.PROPOSE)
async def tick(guest: AsGuest) -> Ticked:
    """Sync now, and look for new cards."""
    return await guest.tick()


@route("GET", "/connectors", Scope.READ)
async def connectors(guest: AsGuest) -> list[ConnectorStatus]:
    """Each connector's health, trust and last sync."""
    return await guest.connectors()


@route("GET", "/audit", Scope.READ)
async def audit(
    loom: OpenLoom, guest: AsGuest, limit: Limit = 100, before: Annotated[int | None, Query(ge=0, le=2**53)] = None
) -> list[AuditEntry]:
    """The audit log, newest first. To page, pass the last id as `before`."""
    async with guest.visit("audit"):
        return await loom.activity.entries(limit, before=before)


@route("GET", "/audit/verify", Scope.READ)
async def verify_audit(loom: OpenLoom, guest: AsGuest) -> ChainCheck:
    """Check the log's hash chain."""
    async with guest.visit("audit"):
        return await loom.activity.verify()


@route("GET", "/operations", Scope.READ)
async def operations(loom: OpenLoom) -> list[bodies.OperationInfo]:
    """Every operation, with the schema of its arguments. They are the same as the tools of the MCP server."""
    return [
        bodies.OperationInfo(one.name, one.scope, one.description, one.schema) for one in loom.operations.for_guests()
    ]


@route("POST", "/operations/{name}", None)
async def call_operation(guest: AsGuest, name: str, arguments: Annotated[dict[str, Any], Body()]) -> Any:
    """Call one with its arguments. It needs the scope that `/v1/operations` gives for it."""
    return Warned(await guest.call(name, **arguments), guest.warnings(name, arguments))
