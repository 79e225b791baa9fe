"""One tick. Its parts are independent: one that fails is reported, and the others still run."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from loomtui.actions.catalog import kind_of
from loomtui.actions.executor import Executor
from loomtui.cards import drafts
from loomtui.cards.card_writer import HOST
from loomtui.cards.cards import Cards
from loomtui.connectors.hub import Connectors
from loomtui.domain.actions import Effect
from loomtui.domain.cards import Card, Proposal
from loomtui.domain.errors import LoomError
from loomtui.domain.progress import Report
from loomtui.domain.triage import StrategyVerdict
from loomtui.memory.memory import Memory
from loomtui.run.run import Run
from loomtui.sandbox.on_ticks import may_triage, unreadable
from loomtui.settings import locks
from loomtui.settings.bug_log import note_bug
from loomtui.store import strategy_verdicts, watching
from loomtui.store.store import Store
from loomtui.tick import consent, signals

if TYPE_CHECKING:
    from loomtui.chat.hooks import TickHooks

_RECORDS_CURATED = 200  # in one tick, so that a backlog never holds up the next
_OLDER_RECORDS_READ = 300
_VECTORS = 2000


@dataclass(slots=True)
class Ticked:
    run: str
    cards: list[Card] = field(default_factory=list)  # made in this run
    would_make: list[Proposal] = field(default_factory=list)  # in a dry run
    sent: list[Card] = field(default_factory=list)  # outbound actions that it carried out, each with its receipt
    waiting: int = 0
    records: int = 0  # brought in by connectors
    claims: int = 0
    problems: dict[str, str] = field(default_factory=dict)  # by the part that had them
    printed: list[str] = field(default_factory=list)  # by strategies
    backlog: bool = False  # it made headway, and there is more


@dataclass(slots=True)
class Tick:
    _store: Store
    _memory: Memory
    _cards: Cards
    _connectors: Connectors
    _executor: Executor
    _hooks: Callable[[], "TickHooks"]  # slow to import, and needed only when something is new
    _run: Run
    _report: Report
    _result: Ticked = field(init=False)
    _still_reading: bool = False  # so it is too soon to say which cards are on top, and worth a draft

    async def perform(self, *, sync: bool) -> Ticked:
        """Cards that need no model come first, so that they never wait for one."""
        result = self._result = Ticked(self._run.id)
        before = (await self._store.read(watching.marks)).cards
        if self._run.dry:
            await self._each(reading=self._read_mail, cards=self._refresh_cards, strategy=self._strategy)
        else:
            await self._each(actions=self._resume_actions)
            if sync:
                await self._each(connectors=self._sync)
            await self._each(cards=self._make_cards, strategy=self._strategy)
            # If another process holds this, it is doing the same work. Beside an ingest it would only slow both.
            with locks.attempt(locks.lock_file(self._run.settings.paths, "background")) as mine:
                if mine and not self._memory.intake.readings:
                    await self._each(consent=self._consent, vectors=self._vectors, curation=self._curation)
                    await self._each(thinking=self._thinking, digests=self._digests, authority=self._send_unasked)
        waiting = await self._cards.list()
        result.cards, result.waiting = [card for card in waiting if int(card.id[1:]) > before], len(waiting)
        return result

    async def _each(self, **parts: Callable[[], Awaitable[None]]) -> None:
        for name, part in parts.items():
            try:
                await part()
            except LoomError as error:
                self._result.problems[name] = str(error)
            except Exception as error:
                self._result.problems[name] = note_bug(self._run.settings, name, error)

    async def _resume_actions(self) -> None:
        pending = await self._cards.pending()
        if started := await self._executor.resume():
            await asyncio.wait(started, timeout=60)
        for card in (await self._cards.many(card.id for card in pending)).values():
            if card.receipt and card.action and kind_of(card.action).effect is Effect.OUTBOUND:
                self._result.sent.append(card)

    async def _sync(self) -> None:
        for synced in await self._connectors.sync(due_only=True, report=self._report):
            self._result.records += synced.added + synced.updated
            if synced.error:
                self._result.problems[f"connector {synced.name}"] = synced.error

    async def _make_cards(self) -> None:
        try:
            self._result.claims += await self._memory.curation.from_structure()
            await self._read_mail()
        finally:
            await self._refresh_cards()

    async def _read_mail(self) -> None:
        read = await self._memory.reader.run(self._report, older=0 if self._run.dry else _OLDER_RECORDS_READ)
        self._result.claims += read.claims
        self._result.backlog |= bool(read.records and read.waiting)

    async def _refresh_cards(self) -> None:
        """The strategies rule on what has been read, and then the cards follow."""
        settings, verdicts = self._run.settings, {}
        try:
            if may_triage(settings.config, settings.paths.strategies):
                verdicts = await self._triage()
            elif not self._run.dry and await self._store.read(strategy_verdicts.exist):
                await self._store.write(strategy_verdicts.clear)
        finally:
            made = await self._cards.refresh(self._run, ruled=verdicts)
        if self._run.dry:
            self._result.would_make += made

    async def _triage(self) -> dict[str, StrategyVerdict]:
        from loomtui.tick.triage import rule_on_new_mail

        hooks = self._hooks()
        ruled = await rule_on_new_mail(self._store, hooks, self._run)
        self._result.printed += hooks.printed
        self._result.backlog |= ruled.backlog
        if ruled.problems:
            self._result.problems["triage"] = "\n".join(ruled.problems)
        return ruled.verdicts

    async def _strategy(self) -> None:
        """One that is missing is reported even with no news, since its verdicts on mail have lapsed."""
        problems = unreadable(self._run.settings.config, self._run.settings.paths.strategies)
        if await self._store.read(signals.pending):
            problems += await self._judge()
        if problems:
            raise LoomError("\n".join(dict.fromkeys(problems)))

    async def _judge(self) -> list[str]:
        from loomtui.tick.judging import Judging

        hooks = self._hooks()
        judging = Judging(self._store, hooks, self._run)
        await judging.perform()
        self._result.would_make += judging.would_make
        self._result.printed += hooks.printed
        return [*judging.problems, *hooks.unloaded.values()]

    async def _consent(self) -> None:
        await consent.ask(self._store, self._memory, self._run)

    async def _curation(self) -> None:
        curated = await self._memory.curation.run(self._report, _RECORDS_CURATED)
        self._result.claims += curated.claims
        self._still_reading = bool(curated.read and curated.waiting and not curated.problems and not curated.paused)
        self._result.backlog |= self._still_reading
        if curated.problems:
            self._result.problems["curation"] = curated.problems[0]
        if curated.claims or curated.read:
            await self._refresh_cards()

    async def _thinking(self) -> None:
        if model := await self._memory.spending.model():
            from loomtui.tick.thinking.thinker import Thinker

            self._result.backlog |= await Thinker(
                self._store, self._memory.spending, self._cards, self._run, model
            ).think(self._report, drafting=not self._still_reading)
        elif await self._store.read(drafts.to_restyle):
            await self._store.write(drafts.restyle)

    async def _vectors(self) -> None:
        self._result.backlog |= await self._memory.vectors.fill(self._report, _VECTORS) >= _VECTORS

    async def _digests(self) -> None:
        digested = await self._memory.digests.run(self._report)
        if digested.problems:
            self._result.problems["summaries"] = digested.problems[0]

    async def _send_unasked(self) -> None:
        self._result.sent += await self._run.handed_to(HOST).desk.approve_unasked()
