"""The way in for another agent, over MCP, HTTP or Python. Each call is a run in that agent's name.

A guest reads and proposes. It cannot rule, and it counts as remote, so it never sees local-only material.
"""

from collections.abc import AsyncGenerator, Iterable, Sequence
from contextlib import AbstractAsyncContextManager, aclosing
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any, TypeVar, cast

import msgspec

from loomtui.cards.cards import Cards
from loomtui.connectors.hub import ConnectorStatus
from loomtui.domain.cards import Card
from loomtui.domain.claims import Claim, Kind
from loomtui.domain.context import WorkingContext
from loomtui.domain.errors import NotFound, Refused
from loomtui.domain.goals import Task, TaskState
from loomtui.domain.guests import Scope
from loomtui.domain.projects import project_name
from loomtui.domain.records import Hit, Record
from loomtui.domain.reports import Overview
from loomtui.domain.runs import RunEntry
from loomtui.domain.text import one_line
from loomtui.operations.catalog import Operations
from loomtui.operations.memory import MOST_HITS
from loomtui.run.context.focus import ANY_AGENT
from loomtui.run.run import Caller, Run, Runs
from loomtui.store import claims, runs, watching
from loomtui.store.store import Store

Item = TypeVar("Item", bound=Card | Claim | Record | Task)
# How the audit log names these runs. Any other goes by the name of its operation.
_PURPOSES = {
    "memory_search": "search",
    "memory_state": "state",
    "memory_read": "read",
    "memory_remember": "remember",
    "context_build": "context",
    "cards_list": "cards",
    "cards_propose": "propose",
    "tasks_list": "tasks",
    "tasks_update": "task",
    "connectors_status": "connectors",
}


@dataclass(frozen=True, slots=True)
class Ticked:
    run: str
    cards: list[Card]
    waiting: int
    problems: dict[str, str]


class Guest:
    """`call` reaches any operation. The methods that are named for one are typed ways to call it."""

    def __init__(
        self,
        store: Store,
        runs: Runs,
        cards: Cards,
        operations: Operations,
        name: str,
        scopes: Iterable[Scope],
        project: str | None = None,
    ) -> None:
        self._store = store
        self._runs = runs
        self._cards = cards
        self._operations = operations
        self.name = f"agent:{one_line(name, 40) or 'unnamed'}"
        self._caller = Caller(
            self.name, remote=True, guest=True, scopes=frozenset(scopes), project=project_name(project)
        )

    def visit(self, purpose: str) -> AbstractAsyncContextManager[Run]:
        return self._runs.start(f"agent {purpose}", actor=self.name, caller=self._caller)

    async def call(self, name: str, /, **arguments: Any) -> Any:
        for operation in self._operations.for_guests():
            if operation.name == name:
                async with self.visit(_PURPOSES.get(name, name)) as run:
                    return await operation.call(run, msgspec.to_builtins(arguments))
        raise NotFound(f"There is no operation {one_line(name, 64)!r}.")

    def warnings(self, name: str, arguments: Iterable[str]) -> list[str]:
        """What `call` ignores of these arguments."""
        return [line for one in self._operations.for_guests() if one.name == name for line in one.unknown(arguments)]

    async def search(self, query: str, k: int, layers: Iterable[str] = (), as_of: datetime | None = None) -> list[Hit]:
        asked = {"query": query, "k": min(k, MOST_HITS), "layers": list(layers), "as_of": as_of}
        return cast(list[Hit], await self.call("memory_search", **asked)) if k > 0 else []

    async def state(self, as_of: datetime | None = None, *, every_status: bool = False) -> list[Claim]:
        return cast(list[Claim], await self.call("memory_state", as_of=as_of, all=every_status))

    async def read(self, id: str) -> Claim | Record:
        return cast(Claim | Record, await self.call("memory_read", id=id))

    async def context(self, task: str, budget: int) -> WorkingContext:
        return cast(WorkingContext, await self.call("context_build", task=task, budget=budget))

    async def resume(self) -> Overview:
        return cast(Overview, await self.call("resume"))

    async def handoff(self, budget: int = 2000) -> str:
        """What an agent needs at its start: where things stand, and the working context."""
        overview, asked = await self.resume(), {"task": "", "budget": budget}
        try:
            async with self.visit("context") as run:
                # A start hook cannot know under which name its agent will call, so it shows what any has proposed.
                run.memory.focus = replace(run.memory.focus, author=ANY_AGENT)
                context = (await (await self._operations.find("context_build")).call(run, asked)).text
        except Refused as error:
            context = str(error)
        return "\n\n".join(filter(None, [overview.plain, context]))

    async def cards(self, *, every_status: bool = False) -> list[Card]:
        return cast(list[Card], await self.call("cards_list", all=every_status))

    async def card(self, id: str) -> Card:
        return cast(Card, (await self.call("cards_list", id=id or "?"))[0])

    async def tasks(self) -> list[Task]:
        return cast(list[Task], await self.call("tasks_list"))

    async def connectors(self) -> list[ConnectorStatus]:
        return cast(list[ConnectorStatus], await self.call("connectors_status"))

    async def remember(
        self, text: str, kind: str = Kind.NOTE, about: str | None = None, *, hypothesis: bool = False
    ) -> Claim:
        return cast(Claim, await self.call("memory_remember", text=text, kind=kind, about=about, hypothesis=hypothesis))

    async def propose(
        self,
        title: str,
        why: str,
        *,
        evidence: Sequence[str] = (),
        due: datetime | None = None,
        mail_to: Sequence[str] = (),
        draft: str | None = None,
    ) -> Card:
        asked = {"title": title, "why": why, "evidence": evidence, "due": due, "mail_to": mail_to, "draft": draft}
        return cast(Card, await self.call("cards_propose", **asked))

    async def update_task(
        self,
        id: str,
        state: TaskState,
        *,
        reason: str | None = None,
        until: datetime | None = None,
        reply_from: str | None = None,
        ruling_on: str | None = None,
    ) -> Task:
        waits = {"until": until, "reply_from": reply_from, "ruling_on": ruling_on}
        return cast(Task, await self.call("tasks_update", id=id, state=state, reason=reason, **waits))

    async def tick(self) -> Ticked:
        return cast(Ticked, await self.call("loop_tick"))

    async def runs(self, limit: int) -> list[RunEntry]:
        """Of the last week, newest first."""
        async with self.visit("runs") as run:
            return (await self._store.read(runs.since, run.started - timedelta(days=7)))[: -limit - 1 : -1]

    async def changes(self) -> AsyncGenerator[list[Card | Claim], None]:
        """The waiting cards, and then after each commit the cards and claims that it changed."""
        store = self._store
        async with self.visit("events"):
            cursor = (await store.read(watching.marks)).events
        known: dict[str, Card] = {}
        async with aclosing(store.changes()) as commits:
            async for _ in commits:
                waiting = {card.id: card for card in await self._cards.list()}
                now = await self._cards.many(known.keys() - waiting.keys()) | waiting
                happened = await store.read(claims.events_after, cursor)
                cursor = max((event.number for event in happened), default=cursor)
                touched = await store.read(claims.many, {event.claim for event in happened})
                changed: list[Card | Claim] = [card for card in now.values() if card != known.get(card.id)]
                known = {id: card for id, card in now.items() if id in waiting or card.pending}
                yield await self.shareable([*changed, *touched.values()])

    async def shareable(self, items: Sequence[Item]) -> list[Item]:
        return await self._runs.preview(self._caller).memory.screened(items)
