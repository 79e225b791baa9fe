"""The async facade that every front end calls, and the only place where the parts are wired together.

What the app can do, a script can do:

async with Loom.open() as loom:
    for claim in await loom.memory.claims.state():
        print(claim.text)
"""

from collections.abc import AsyncGenerator, AsyncIterator, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

from loomtui.domain.guests import Scope
from loomtui.domain.progress import Report
from loomtui.models.gateway import Gateway
from loomtui.settings.settings import Settings
from loomtui.store import responses
from loomtui.store.keys import Prompt
from loomtui.store.secrets import Secrets
from loomtui.store.store import Store

if TYPE_CHECKING:
    from loomtui.actions.executor import Executor
    from loomtui.actions.gate import Gate
    from loomtui.aliases import Runtime
    from loomtui.authority.rules import Authority
    from loomtui.authority.tokens import Tokens
    from loomtui.cards.cards import Cards
    from loomtui.cards.inbox import Inbox
    from loomtui.chat.chat import Chat
    from loomtui.chat.hooks import TickHooks
    from loomtui.chat.scope import Stage
    from loomtui.chat.speakers import Speakers
    from loomtui.connectors.hub import Connectors
    from loomtui.delegation.actor import AgentActor
    from loomtui.delegation.delegations import Delegations
    from loomtui.memory.goals.frontier import Frontier
    from loomtui.memory.memory import Memory
    from loomtui.memory.projects import Projects
    from loomtui.models.models import Models
    from loomtui.office.agenda import Agenda
    from loomtui.office.mail import Post
    from loomtui.office.people import Circle
    from loomtui.operations.catalog import Operations
    from loomtui.operations.guest import Guest
    from loomtui.reports.activity import Activity
    from loomtui.reports.briefs import Briefs
    from loomtui.reports.doctor import Doctor
    from loomtui.reports.notices import Notices
    from loomtui.reports.resume import Resumer
    from loomtui.reports.today import Todays
    from loomtui.run.run import Contexts, Run, Runs
    from loomtui.run.view import MemoryView
    from loomtui.sandbox.strategies import Strategies
    from loomtui.store.copies import Copies
    from loomtui.tick.loop import Loop
    from loomtui.tick.thinking.drafter import Drafter
    from loomtui.tick.tick import Tick
    from loomtui.tick.triage import TriagedTwice

# Replies first, and actions before the parts that one under way still needs.
_CLOSED_IN_ORDER = ("chat", "actions", "operations", "connectors", "strategies")


class Loom:
    """Hands out services. Each is imported and built on first use, so that a short command pays only for its own."""

    def __init__(self, settings: Settings, store: Store, gateway: Gateway, closing: AsyncExitStack) -> None:
        self.settings = settings
        self.store = store
        self.secrets = Secrets(settings, store)
        self._gateway = gateway
        for name in reversed(_CLOSED_IN_ORDER):
            closing.push_async_callback(self._close, name)

    @classmethod
    @asynccontextmanager
    async def open(
        cls, settings: Settings | None = None, *, prompt: Prompt | None = None, gateway: Gateway | None = None
    ) -> AsyncIterator[Self]:
        """`prompt` asks for the store's passphrase. A `gateway` that is passed in is shared, and stays open."""
        settings = settings or Settings()
        async with AsyncExitStack() as closing:
            store = await closing.enter_async_context(Store.open(settings, prompt))
            await responses.bring_up_to_date(store, settings.config.me)
            if gateway is None:
                gateway = Gateway()
                closing.push_async_callback(gateway.close)
            yield cls(settings, store, gateway, closing)

    @asynccontextmanager
    async def beside(self, settings: Settings) -> AsyncIterator[Self]:
        """Opens another store, which reaches models with this one's keys."""
        async with self.open(settings, gateway=self._gateway) as other:
            other.secrets = self.secrets
            yield other

    def changes(self, *, jottings: bool = True) -> AsyncGenerator[None, None]:
        """Yields at once, and then whenever this or any other process has changed something."""
        return self.store.changes(jottings=jottings)

    def guest(
        self, name: str, scopes: Iterable[Scope] = (Scope.READ, Scope.PROPOSE), *, project: str | None = None
    ) -> "Guest":
        """What another agent may do, in its own name. It works in `project`, unless a call names another."""
        from loomtui.operations.guest import Guest

        return Guest(self.store, self.runs, self.cards, self.operations, name, scopes, project)

    @cached_property
    def models(self) -> "Models":
        from loomtui.models.models import Models

        return Models(self.settings, self.secrets, self._gateway)

    @cached_property
    def memory(self) -> "Memory":
        from loomtui.memory.memory import Memory

        return Memory(self.settings, self.store, self.models)

    @cached_property
    def projects(self) -> "Projects":
        from loomtui.memory.projects import Projects

        return Projects(self.settings, self.store)

    @cached_property
    def frontier(self) -> "Frontier":
        from loomtui.memory.goals.frontier import Frontier

        return Frontier(self.settings, self.store, self.memory.claims)

    @cached_property
    def strategies(self) -> "Strategies":
        from loomtui.sandbox.strategies import Strategies

        return Strategies(self.settings)

    @cached_property
    def connectors(self) -> "Connectors":
        from loomtui.connectors.hub import Connectors

        return Connectors(self.settings, self.store, self.secrets, self.memory)

    @cached_property
    def tokens(self) -> "Tokens":
        from loomtui.authority.tokens import Tokens

        return Tokens(self.store)

    @cached_property
    def authority(self) -> "Authority":
        from loomtui.actions.catalog import outlines
        from loomtui.authority.rules import Authority

        return Authority(self.store, outlines)

    @cached_property
    def gate(self) -> "Gate":
        from loomtui.actions.gate import Gate

        return Gate(self.store, self.connectors)

    @cached_property
    def actions(self) -> "Executor":
        from loomtui.actions.executor import Executor
        from loomtui.actions.kind import Means

        means = Means(
            *(self.settings, self.store, self.models, self.memory, self.connectors, self.authority),
            strategies=lambda: self.strategies,
            tools=lambda: self.operations,
            agents=lambda: self._agents,
        )
        return Executor(means, self.gate)

    @cached_property
    def cards(self) -> "Cards":
        from loomtui.cards.cards import Cards

        return Cards(self.settings, self.store, self.memory.claims, self.gate, self.actions)

    @cached_property
    def agenda(self) -> "Agenda":
        from loomtui.office.agenda import Agenda

        return Agenda(self.settings, self.store, self.cards)

    @cached_property
    def mail(self) -> "Post":
        from loomtui.office.mail import Post

        return Post(self.settings, self.store, self.cards)

    @cached_property
    def inbox(self) -> "Inbox":
        from loomtui.cards.inbox import Inbox

        return Inbox(self.settings, self.store, self.cards)

    @cached_property
    def people(self) -> "Circle":
        from loomtui.office.people import Circle

        return Circle(self.settings, self.store, self.memory)

    @cached_property
    def runs(self) -> "Runs":
        from loomtui.cards.desk import Desk
        from loomtui.run.run import Runs

        return Runs(
            self.settings, self.store, self._view, partial(Desk, self.store, self.gate, self.actions, self.cards)
        )

    @cached_property
    def drafts(self) -> "Drafter":
        from loomtui.tick.thinking.drafter import Drafter

        return Drafter(self.store, self.models, self.memory.spending, self.cards, self.runs)

    @cached_property
    def context(self) -> "Contexts":
        from loomtui.run.run import Contexts

        return Contexts(self._view)

    @cached_property
    def operations(self) -> "Operations":
        from loomtui.operations.catalog import Operations
        from loomtui.reports.operations import report_operations
        from loomtui.tick.operations import tick_operations

        more = [*report_operations(self.resume), *tick_operations(self.loop)]
        return Operations(self.settings, self.secrets, self.runs, more)

    @cached_property
    def chat(self) -> "Chat":
        from loomtui.chat.chat import Chat

        return Chat(self.settings, self._stage, self.runs)

    @cached_property
    def speakers(self) -> "Speakers":
        from loomtui.chat.speakers import Speakers

        return Speakers(self.settings, self.store, self.secrets, self.models, self.memory.spending, self.runs)

    @cached_property
    def delegations(self) -> "Delegations":
        from loomtui.delegation.delegations import Delegations

        return Delegations(self.settings, self.store, self.memory, self.runs)

    @cached_property
    def resume(self) -> "Resumer":
        from loomtui.reports.resume import Resumer

        return Resumer(self.settings, self.store, self.cards)

    @cached_property
    def briefs(self) -> "Briefs":
        from loomtui.reports.briefs import Briefs

        return Briefs(self.settings, self.store, self.memory, self.cards, self.runs, lambda: self.chat)

    @cached_property
    def today(self) -> "Todays":
        from loomtui.reports.today import Todays

        return Todays(self.settings, self.store, self.cards, self.connectors)

    @cached_property
    def notices(self) -> "Notices":
        from loomtui.reports.notices import Notices

        return Notices(self.settings, self.store, self.secrets, self.runs)

    @cached_property
    def activity(self) -> "Activity":
        from loomtui.reports.activity import Activity

        return Activity(self.store)

    @cached_property
    def doctor(self) -> "Doctor":
        from loomtui.reports.doctor import Doctor

        return Doctor(self.settings, self.store, self.models, self.memory, self.strategies, self.connectors)

    @cached_property
    def loop(self) -> "Loop":
        from loomtui.tick.loop import Loop

        return Loop(self.settings, self.store, self.runs, self.actions, self.briefs, self._tick)

    @cached_property
    def copies(self) -> "Copies":
        from loomtui.store.copies import Copies

        return Copies(self.settings, self.store)

    @cached_property
    def runtime(self) -> "Runtime":
        from loomtui.aliases import Runtime

        return Runtime(self, self.gate)

    @cached_property
    def _view(self) -> "MemoryView":
        from loomtui.run.view import MemoryView

        return MemoryView(self.store, self.memory, self.cards, self.connectors)

    @cached_property
    def _stage(self) -> "Stage":
        from loomtui.chat.scope import Stage

        return Stage(self.store, self.strategies, self.operations, self.speakers)

    @cached_property
    def _agents(self) -> "AgentActor":
        from loomtui.delegation.actor import AgentActor

        return AgentActor(self.settings, self.store, self.secrets, self.memory, self.runs)

    async def compare_triage(
        self, a: str, b: str, *, days: int = 30, call_models: bool = False
    ) -> tuple[list["TriagedTwice"], list[str]]:
        """How two strategies would have treated recent mail, and what they printed. No verdict is stored."""
        from loomtui.run.run import Caller
        from loomtui.tick import triage

        await self.memory.reader.run(older=None if days > 30 else 0)
        hooks = replace(self._hooks(), calls_models=call_models)
        return await triage.compare(self.store, hooks, self.runs.preview(Caller("strategy")), a, b, days), hooks.printed

    def _tick(self, run: "Run", report: Report) -> "Tick":
        from loomtui.tick.tick import Tick

        return Tick(self.store, self.memory, self.cards, self.connectors, self.actions, self._hooks, run, report)

    def _hooks(self) -> "TickHooks":
        from loomtui.chat.hooks import TickHooks

        return TickHooks(self._stage)

    async def _close(self, name: str) -> None:
        if name in vars(self):
            await getattr(self, name).close()
