"""All that another agent can do, over MCP or HTTP. Each call is a run in that agent's name.

A guest reads and proposes. It cannot rule, and it never sees local-only material.
"""

import re
from collections.abc import AsyncGenerator, AsyncIterator, Iterable, Sequence
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, TypeVar

from loomtui.domain.cards import Card, Proposal
from loomtui.domain.claims import Basis, Claim, Kind, Statement
from loomtui.domain.context import WorkingContext
from loomtui.domain.errors import NotFound, Refused
from loomtui.domain.goals import Task, TaskState
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Hit, Record, Voice
from loomtui.domain.reports import Overview
from loomtui.domain.runs import Run
from loomtui.domain.text import one_line
from loomtui.runtime.actions.mail import mail_action
from loomtui.store import cards, claims, privacy, runs, watching

if TYPE_CHECKING:
    from loomtui.connectors.hub import ConnectorStatus
    from loomtui.runtime.runtime import Runtime

Item = TypeVar("Item", bound=Card | Claim | Record | Task)
MOST_WAITING = 25


@dataclass(frozen=True, slots=True)
class Ticked:
    run: str
    cards: list[Card]
    waiting: int
    problems: dict[str, str]


class Guest:
    def __init__(self, runtime: "Runtime", name: str) -> None:
        self._runtime = runtime
        self._memory = runtime.memory
        self.name = f"agent:{one_line(name, 40) or 'unnamed'}"

    @asynccontextmanager
    async def visit(self, purpose: str) -> AsyncIterator[Run]:
        async with self._runtime.runs.start(f"agent {purpose}", actor=self.name) as run:
            yield run

    async def search(self, query: str, k: int, layers: Iterable[str] = (), as_of: datetime | None = None) -> list[Hit]:
        async with self.visit("search"):
            return await self._memory.recall.search(query, k, layers=layers, as_of=as_of, remote=True)

    async def state(self, as_of: datetime | None = None, *, every_status: bool = False) -> list[Claim]:
        async with self.visit("state"):
            return await self.shareable(await self._memory.claims.state(as_of=as_of, every_status=every_status))

    async def read(self, id: str) -> Claim | Record:
        async with self.visit("read"):
            await self._memory.claims.catch_up()
            if found := await self.shareable(list((await self._memory.browse.fetch([id])).values())):
                return found[0]
            raise NotFound(f"There is no claim or record {one_line(id, 40)}.")

    async def context(self, task: str, budget: int) -> WorkingContext:
        async with self.visit("context"):
            return await self._runtime.context.build(task, budget, remote=True)

    async def resume(self) -> Overview:
        async with self.visit("resume"):
            whole = await self._runtime.resume.build()
        lines = {line: {line.id or "", *re.findall(r"\[(c\d+)\]", line.text)} for p in whole.parts for line in p.lines}
        hidden = await self._runtime.store.read(privacy.local_only, set().union(*lines.values()))
        parts = [replace(p, lines=tuple(line for line in p.lines if not lines[line] & hidden)) for p in whole.parts]
        return Overview.of(whole.name, whole.title, parts, empty=not any(part.lines for part in parts))

    async def handoff(self, budget: int = 2000) -> str:
        """What an agent needs at its start: where things stand, and the working context."""
        overview = await self.resume()
        try:
            context = (await self.context("", budget)).text
        except Refused as error:
            context = str(error)
        return "\n\n".join(filter(None, [overview.plain, context]))

    async def cards(self, *, every_status: bool = False) -> list[Card]:
        async with self.visit("cards"):
            return await self.shareable(await self._runtime.cards.list(every_status=every_status))

    async def card(self, id: str) -> Card:
        async with self.visit("cards"):
            if found := await self.shareable([await self._runtime.cards.get(id)]):
                return found[0]
            raise IdKind.CARD.missing(id)

    async def tasks(self) -> list[Task]:
        async with self.visit("tasks"):
            return await self.shareable((await self._runtime.frontier.tree()).tasks)

    async def runs(self, limit: int) -> list[Run]:
        """Of the last week, newest first."""
        async with self.visit("runs") as run:
            return (await self._runtime.store.read(runs.since, run.started - timedelta(days=7)))[: -limit - 1 : -1]

    async def connectors(self) -> list["ConnectorStatus"]:
        async with self.visit("connectors"):
            return await self._runtime.connectors.status()

    async def remember(
        self, text: str, kind: str = Kind.NOTE, about: str | None = None, *, hypothesis: bool = False
    ) -> Claim:
        async with self.visit("remember"):
            basis = Basis.HYPOTHESIS if hypothesis else Basis.INFERENCE
            statement = Statement(
                text=text, voice=Voice.INFERENCE, author=self.name, kind=kind, about=about, basis=basis
            )
            claim = await self._memory.claims.remember(statement)
            # It may have said what a local-only claim says, whose quotes must not come back to it.
            return replace(claim, sources=()) if claim.local_only else claim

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
        """A question for the user, or with `mail_to` a mail that Approve would send. The same one twice is one card."""
        runtime = self._runtime
        async with self.visit("propose") as run:
            action = await mail_action(runtime, mail_to, title, draft or "") if mail_to else None
            if sum(card.open for card in await runtime.store.read(cards.of_proposer, self.name)) >= MOST_WAITING:
                raise Refused(f"{MOST_WAITING} of your cards already wait for a ruling. Wait for the user.")
            reason = f"{why}\n\n{draft}" if draft and not action else why
            proposal = Proposal(title=title, why=reason, evidence=tuple(evidence), due=due, action=action)
            if card := await runtime.cards.propose(proposal, run=run, proposer=self.name):
                return card
            raise Refused("This was proposed before, and the user has erased it.")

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
        async with self.visit("task"):
            if await self._runtime.store.read(privacy.local_only, [id]):
                raise IdKind.CLAIM.missing(id)
            return await self._runtime.frontier.update(
                id, state, reason=reason, until=until, reply_from=reply_from, ruling_on=ruling_on, actor=self.name
            )

    async def tick(self) -> Ticked:
        done = await self._runtime.loop.tick(actor=self.name)
        return Ticked(done.run, await self.shareable(done.cards), done.waiting, done.problems)

    async def changes(self) -> AsyncGenerator[list[Card | Claim], None]:
        """The waiting cards, and then after each commit the cards and claims that it changed."""
        store = self._runtime.store
        async with self.visit("events"):
            cursor = (await store.read(watching.marks)).events
        known: dict[str, Card] = {}
        async with aclosing(store.changes()) as commits:
            async for _ in commits:
                waiting = {card.id: card for card in await self._runtime.cards.list()}
                now = await store.read(cards.many, known.keys() - waiting.keys()) | waiting
                happened = await store.read(claims.events_after, cursor)
                cursor = max((event.number for event in happened), default=cursor)
                touched = await store.read(claims.many, {event.claim for event in happened})
                changed: list[Card | Claim] = [card for card in now.values() if card != known.get(card.id)]
                known = {id: card for id, card in now.items() if id in waiting or card.pending}
                yield await self.shareable([*changed, *touched.values()])

    async def shareable(self, items: Sequence[Item]) -> list[Item]:
        hidden = await self._runtime.store.read(privacy.local_only, [item.id for item in items])
        return [item for item in items if item.id not in hidden]
