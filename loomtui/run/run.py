"""The run, its caller, and the service that starts and ends runs."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace

from loomtui.cards.desk import Desk
from loomtui.domain.context import WorkingContext
from loomtui.domain.guests import Scope
from loomtui.domain.runs import RunEntry
from loomtui.run.context.builder import DEFAULT_BUDGET
from loomtui.run.context.focus import Focus
from loomtui.run.view import MemoryView
from loomtui.settings.settings import Settings
from loomtui.store import runs
from loomtui.store.store import Store


@dataclass(frozen=True, slots=True)
class Caller:
    """Who reads and proposes in a run: a strategy with its model, the background model, or another agent."""

    name: str  # as cards and the audit log give it
    remote: bool = False  # what it reads may leave this machine
    guest: bool = False  # it is another agent, and does not speak for the user
    attended: bool = False  # the user can rule on a card now, so a call may wait for that
    project: str | None = None  # where it works: it is shown nothing of other projects unless it asks
    scopes: frozenset[Scope] = frozenset({Scope.READ, Scope.PROPOSE})


@dataclass(frozen=True, slots=True, kw_only=True)
class Run(RunEntry):
    caller: Caller
    memory: MemoryView = field(repr=False)
    desk: Desk = field(repr=False)
    settings: Settings = field(repr=False)

    def handed_to(self, name: str, *, remote: bool | None = None) -> "Run":
        """The same run for another caller. Given `remote`, that caller gets a view of its own."""
        memory = self.memory if remote is None else self.memory.for_reader(remote=remote)
        memory.focus = replace(memory.focus, author=name)
        caller = replace(self.caller, name=name, remote=memory.remote)
        return replace(self, caller=caller, memory=memory, desk=replace(self.desk, proposer=name))


class Runs:
    def __init__(
        self, settings: Settings, store: Store, view: MemoryView, desk: Callable[[RunEntry, str], Desk]
    ) -> None:
        self._settings = settings
        self._store = store
        self._view = view
        self._desk = desk

    @asynccontextmanager
    async def start(
        self, trigger: str, *, actor: str = "user", dry: bool = False, caller: Caller | None = None
    ) -> AsyncIterator[Run]:
        """`actor` is who set it off, and by default also its caller. A `dry` run can read, and nothing else."""
        entry = await self._store.write(runs.begin, trigger, actor, dry)
        outcome = "failed"
        try:
            yield self._equipped(entry, caller or Caller(actor))
            outcome = "done"
        except (asyncio.CancelledError, GeneratorExit):
            outcome = "stopped"
            raise
        finally:
            await self._store.write(runs.end, entry, outcome)

    def preview(self, caller: Caller) -> Run:
        """A dry run that is not even logged."""
        return self._equipped(RunEntry("preview", "preview", "user", self._settings.clock.now(), dry=True), caller)

    def _equipped(self, entry: RunEntry, caller: Caller) -> Run:
        memory = self._view.for_reader(remote=caller.remote, dry=entry.dry)
        memory.focus = Focus(caller.project, caller.name)
        return Run(
            *(entry.id, entry.trigger, entry.actor, entry.started, entry.dry),
            caller=caller,
            memory=memory,
            desk=self._desk(entry, caller.name),
            settings=self._settings,
        )


class Contexts:
    """The working context for the user's own eyes, as a local or a remote model would be given it."""

    def __init__(self, view: MemoryView) -> None:
        self._view = view

    async def build(
        self,
        task: str,
        budget: int = DEFAULT_BUDGET,
        *,
        remote: bool = False,
        touch: bool = False,
        project: str | None = None,
    ) -> WorkingContext:
        return await self._view.for_reader(remote=remote).context(task, budget, touch=touch, project=project)
