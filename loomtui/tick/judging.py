"""Shows each strategy of the loop what is new, and files the cards that they propose."""

from dataclasses import dataclass, field

from loomtui.chat.hooks import TickHooks
from loomtui.domain.cards import Proposal
from loomtui.domain.errors import LoomError
from loomtui.run.run import Run
from loomtui.sandbox.on_ticks import on_ticks
from loomtui.settings import locks
from loomtui.store.store import Store
from loomtui.tick import signals
from loomtui.tick.signals import Place


@dataclass(slots=True)
class Judging:
    _store: Store
    _hooks: TickHooks
    _run: Run
    would_make: list[Proposal] = field(default_factory=list)  # in a dry run
    problems: list[str] = field(default_factory=list)

    async def perform(self) -> None:
        """The cursor moves only afterwards, so neither a failing hook nor a killed process loses any news."""
        with locks.attempt(locks.lock_file(self._run.settings.paths, "judging")) as mine:
            if not mine and not self._run.dry:  # Another process is at it.
                return
            start, end, was_behind = await self._store.read(signals.places)
            behind = {}
            for name in on_ticks(self._run.settings.config):
                for hook in ("on_ingest", "judge"):
                    key = f"{name} {hook}"
                    reached = await self._show(name, hook, was_behind.get(key, start), end)
                    if reached != end:
                        behind[key] = reached
            if not self._run.dry:
                await self._store.write(signals.move_on, end, behind)

    async def _show(self, name: str, hook: str, start: Place, end: Place) -> Place:
        """Calls one hook. Gives the place that it has reached."""
        arrived, news, stop = await self._store.read(signals.between, start, end)
        try:
            if hook == "on_ingest":
                await self._hooks.on_ingest(self._run, name, arrived)
            else:
                await self._file(await self._hooks.judge(self._run, name, news))
        except LoomError as error:
            if str(error) not in self.problems:
                self.problems.append(str(error))
            return start
        return stop

    async def _file(self, proposals: list[Proposal]) -> None:
        if self._run.dry:
            self.would_make += proposals
            return
        # All share one name, under which causes were known before several strategies could run.
        desk = self._run.handed_to("strategy").desk
        for proposal in proposals:
            try:
                await desk.propose(proposal)
            except LoomError as error:
                self.problems.append(str(error))
