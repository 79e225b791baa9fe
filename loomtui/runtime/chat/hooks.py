"""The hooks that run outside a turn: the loop's, and clean-up."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING

from loomtui.domain.cards import Proposal, Signal
from loomtui.domain.conversations import Conversation
from loomtui.domain.records import Record
from loomtui.domain.runs import Run
from loomtui.runtime.chat.director import Director
from loomtui.runtime.chat.scope import Scope
from loomtui.runtime.chat.speakers import Background, speaker_for
from loomtui.sandbox.session import Session
from loomtui.sandbox.versions import Version
from loomtui.store import conversations
from loomtui.strategy import Strategy
from loomtui.strategy.values import Input

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

_BATCH = 200
_MOST_PROPOSALS = 20


async def judge(runtime: "Runtime", run: Run, signals: Sequence[Signal]) -> list[Proposal]:
    """The configured strategy's proposals. Raises `LoomError`, with file and line, if it fails."""
    name = runtime.settings.config.chat.strategy
    if not signals or not (version := await runtime.strategies.having(name, Strategy.judge)):
        return []
    proposals: list[Proposal] = []
    async with _in_the_loop(runtime, run, version) as (scope, session):
        shown = [signal for signal in signals if not (signal.local_only and scope.remote)]
        scope.given(signal.id for signal in shown)
        for start in range(0, len(shown), _BATCH):
            proposed = await session.call(Strategy.judge, shown[start : start + _BATCH])
            proposals += proposed or []
    return proposals[:_MOST_PROPOSALS]


async def on_ingest(runtime: "Runtime", run: Run, records: Sequence[Record]) -> None:
    """Shows the configured strategy new records, but none that a strategy or a model wrote."""
    name = runtime.settings.config.chat.strategy
    records = [record for record in records if record.voice != "inference" and not record.retired]
    if not records or not (version := await runtime.strategies.having(name, Strategy.on_ingest)):
        return
    async with _in_the_loop(runtime, run, version) as (scope, session):
        shown = [record for record in records if not (record.local_only and scope.remote)]
        scope.given(record.id for record in shown)
        for start in range(0, len(shown), _BATCH):
            await session.call(Strategy.on_ingest, shown[start : start + _BATCH])


async def clean_up(runtime: "Runtime", conversation: Conversation) -> None:
    name = conversation.strategy or runtime.settings.config.chat.strategy
    if not conversation.length or not (version := await runtime.strategies.having(name, Strategy.cleanup)):
        return
    async with runtime.runs.start("cleanup") as run, AsyncExitStack() as stack:
        scope = Scope(runtime, run, speaker_for(runtime, conversation.model), conversation.id, conversation.length)
        await scope.load()
        last = await runtime.store.read(conversations.state_before, conversation.id, name, scope.depth, scope.withheld)
        session = await Director(scope, stack, Input(), conversation.options).open(version, last[2] if last else {})
        await session.call(Strategy.cleanup)
        if last and await scope.private() == (last[0] in scope.local_messages):
            await runtime.store.write(conversations.keep_state, conversation.id, name, last[0], session.state)


@asynccontextmanager
async def _in_the_loop(runtime: "Runtime", run: Run, version: Version) -> AsyncIterator[tuple[Scope, Session]]:
    """Here the model is the background one, under the user's consent and daily cap."""
    model = await runtime.memory.spending.model()
    scope = Scope(runtime, run, Background(model, runtime.memory.spending) if model else None)
    await scope.load()
    key = version.name, scope.remote  # What it kept beside a local model may be local-only.
    async with AsyncExitStack() as stack:
        before = await runtime.store.read(conversations.loop_state, *key)
        session = await Director(scope, stack, Input(), {}).open(version, before)
        yield scope, session
        if session.state != before and not run.dry:
            await runtime.store.write(conversations.keep_loop_state, *key, session.state)
