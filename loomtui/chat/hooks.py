"""The hooks that run outside a turn: the loop's, and clean-up."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from loomtui.chat.scope import Scope, Stage, caller_with
from loomtui.chat.speakers import Background, Speaker
from loomtui.chat.strategy_runner import StrategyRunner
from loomtui.domain.cards import Proposal, Signal
from loomtui.domain.conversations import Conversation
from loomtui.domain.records import Record
from loomtui.memory.spending import Spending
from loomtui.run.run import Run, Runs
from loomtui.run.view import MemoryView
from loomtui.sandbox.session import Session
from loomtui.sandbox.versions import Version
from loomtui.store import conversations
from loomtui.strategy import Strategy
from loomtui.strategy.values import Input

_BATCH = 200
_MOST_PROPOSALS = 20


class TickHooks:
    """Here the model is the background one, under the user's consent and daily cap."""

    def __init__(self, stage: Stage, spending: Spending) -> None:
        self._stage, self._spending = stage, spending

    async def judge(self, run: Run, signals: Sequence[Signal]) -> list[Proposal]:
        """The configured strategy's proposals. Raises `LoomError`, with file and line, if it fails."""
        name = run.settings.config.chat.strategy
        if not signals or not (version := await self._stage.strategies.having(name, Strategy.judge)):
            return []
        proposals: list[Proposal] = []
        async with self._session(run, version) as (view, session):
            shown = view.shown(signals)
            view.note(signal.id for signal in shown)
            for start in range(0, len(shown), _BATCH):
                proposed = await session.call(Strategy.judge, shown[start : start + _BATCH])
                proposals += proposed or []
        return proposals[:_MOST_PROPOSALS]

    async def on_ingest(self, run: Run, records: Sequence[Record]) -> None:
        """Shows the configured strategy new records, but none that a strategy or a model wrote."""
        name = run.settings.config.chat.strategy
        records = [record for record in records if record.voice != "inference" and not record.retired]
        if not records or not (version := await self._stage.strategies.having(name, Strategy.on_ingest)):
            return
        async with self._session(run, version) as (view, session):
            shown = view.shown(records)
            view.note(record.id for record in shown)
            for start in range(0, len(shown), _BATCH):
                await session.call(Strategy.on_ingest, shown[start : start + _BATCH])

    @asynccontextmanager
    async def _session(self, run: Run, version: Version) -> AsyncIterator[tuple[MemoryView, Session]]:
        model, store = await self._spending.model(), self._stage.store
        speaker = Background(model, self._spending) if model else None
        remote = caller_with(speaker).remote
        scope = Scope(self._stage, run.handed_to("strategy", remote=remote), speaker)
        await scope.load()
        key = version.name, remote  # What it kept beside a local model may be local-only.
        async with AsyncExitStack() as stack:
            before = await store.read(conversations.loop_state, *key)
            session = await StrategyRunner(scope, stack, Input(), {}).open(version, before)
            yield scope.run.memory, session
            if session.state != before and not run.dry:
                await store.write(conversations.keep_loop_state, *key, session.state)


async def clean_up(stage: Stage, runs: Runs, speaker: Speaker | None, conversation: Conversation, name: str) -> None:
    if not conversation.length or not (version := await stage.strategies.having(name, Strategy.cleanup)):
        return
    async with runs.start("cleanup", caller=caller_with(speaker)) as run, AsyncExitStack() as stack:
        scope, view = Scope(stage, run, speaker, conversation.id, conversation.length), run.memory
        await scope.load()
        last = await stage.store.read(conversations.state_before, conversation.id, name, scope.depth, view.withheld)
        runner = StrategyRunner(scope, stack, Input(), conversation.options)
        session = await runner.open(version, last[2] if last else {})
        await session.call(Strategy.cleanup)
        if last and await view.private() == (last[0] in view.local_messages):
            await stage.store.write(conversations.keep_state, conversation.id, name, last[0], session.state)
