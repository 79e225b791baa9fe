"""The hooks that run outside a turn: the loop's, and clean-up."""

from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from loomtui.chat.scope import Scope, Stage, caller_with
from loomtui.chat.speakers import Speaker
from loomtui.chat.strategy_runner import StrategyRunner
from loomtui.domain.actions import Action
from loomtui.domain.cards import Proposal, Signal
from loomtui.domain.conversations import Conversation
from loomtui.domain.errors import BadInput
from loomtui.domain.records import Record
from loomtui.run.run import Run, Runs
from loomtui.sandbox.errors import StrategyError
from loomtui.sandbox.session import Session
from loomtui.sandbox.versions import Version
from loomtui.store import conversations
from loomtui.strategy import Strategy
from loomtui.strategy.values import Input

_BATCH = 200
_MOST_PROPOSALS = 20


@dataclass(frozen=True, slots=True)
class Hosted:
    """One strategy, ready for a tick's calls."""

    run: Run  # in the strategy's name, with its view of memory
    session: Session
    runner: StrategyRunner


@dataclass(slots=True)
class TickHooks:
    """Here the model is the background one, under the user's consent and daily cap."""

    _stage: Stage
    calls_models: bool = False  # even in a dry run
    printed: list[str] = field(default_factory=list)  # what the strategies printed, each line behind its author's name
    mistakes: list[str] = field(default_factory=list)
    unloaded: dict[str, str] = field(default_factory=dict)  # by strategy, why its latest save is not in use

    async def having(self, name: str, hook: Callable[..., Any]) -> Version | None:
        """`NAME` or `NAME@VERSION`, if it defines `hook`."""
        if "@" not in name:
            live = await self._stage.strategies.having(name, hook)
            if live and (error := (await self._stage.strategies.get(name)).error):
                self.unloaded[name] = f"{error}. The last good version, {live.id}, is in use."
            return live
        version = (await self._stage.strategies.get(name)).usable()
        return version if hook.__name__ in version.description.hooks else None

    async def judge(self, run: Run, name: str, signals: Sequence[Signal]) -> list[Proposal]:
        """The strategy's proposals. Raises `LoomError`, with file and line, if it fails."""
        if not signals or not (version := await self.having(name, Strategy.judge)):
            return []
        proposals: list[Proposal] = []
        async with self.hosting(run, version) as hosted:
            shown = hosted.run.memory.shown(signals)
            hosted.run.memory.note(signal.id for signal in shown)
            for start in range(0, len(shown), _BATCH):
                proposed = await hosted.session.call(Strategy.judge, shown[start : start + _BATCH])
                proposals += proposed or []
            if any(proposal.priority not in range(4) for proposal in proposals):
                line = version.description.hooks["judge"]
                raise StrategyError(version.file, line, "a proposal's priority runs from 0, the most urgent, to 3")
        if len(proposals) > _MOST_PROPOSALS:
            self.printed.append(f"{name}: only the first {_MOST_PROPOSALS} of {len(proposals)} proposals are kept.")
        return [await _routed(run, proposal) for proposal in proposals[:_MOST_PROPOSALS]]

    async def on_ingest(self, run: Run, name: str, records: Sequence[Record]) -> None:
        """Shows a strategy new records, but none that a strategy or a model wrote."""
        records = [record for record in records if record.voice != "inference" and not record.retired]
        if not records or not (version := await self.having(name, Strategy.on_ingest)):
            return
        async with self.hosting(run, version) as hosted:
            shown = hosted.run.memory.shown(records)
            hosted.run.memory.note(record.id for record in shown)
            for start in range(0, len(shown), _BATCH):
                await hosted.session.call(Strategy.on_ingest, shown[start : start + _BATCH])

    @asynccontextmanager
    async def hosting(self, run: Run, version: Version) -> AsyncIterator[Hosted]:
        """A session with the options of `[loop.options.NAME]`. Its state is kept unless it fails or the run is dry."""
        speaker, store = await self._stage.speakers.background(), self._stage.store
        scope = Scope(self._stage, run.handed_to("strategy", remote=caller_with(speaker).remote), speaker)
        scope.background, scope.calls_models = True, self.calls_models
        try:
            options = version.parse(run.settings.config.loop.options.get(version.name, {}))
        except BadInput as error:
            raise BadInput(f"[loop.options.{version.name}]: {error}") from None
        await scope.load()
        async with AsyncExitStack() as stack:
            stack.callback(self._take_output, scope, version.name)
            runner = StrategyRunner(scope, stack, Input(), {version.name: dict(options)})
            await runner.admit(version)
            key = version.name, scope.run.caller.remote  # What it kept beside a local model may be local-only.
            before = await store.read(conversations.loop_state, *key)
            session = await runner.open(version, before)
            yield Hosted(scope.run, session, runner)
            if session.state != before and not run.dry:
                await store.write(conversations.keep_loop_state, *key, session.state)

    def _take_output(self, scope: Scope, name: str) -> None:
        trace = scope.trace
        self.printed += [f"{name}: {line}" for line in trace.logs]
        self.printed += [warning for warning in trace.warnings if warning not in self.printed]
        self.mistakes += trace.mistakes


async def _routed(run: Run, proposal: Proposal) -> Proposal:
    """A strategy need not know the connectors. A mail that none can send is offered as a draft, and says so."""

    async def route(action: Action | None) -> Action | None:
        if action is None or action.connector or action.kind != "mail.send":
            return action
        return await run.desk.route_mail(action.target, action.payload)

    choices = [replace(choice, action=await route(choice.action)) for choice in proposal.choices]
    return replace(proposal, action=await route(proposal.action), choices=tuple(choices))


async def clean_up(stage: Stage, runs: Runs, speaker: Speaker | None, conversation: Conversation, name: str) -> None:
    if not conversation.length or not (version := await stage.strategies.having(name, Strategy.cleanup)):
        return
    async with runs.start("cleanup", caller=caller_with(speaker)) as run, AsyncExitStack() as stack:
        scope = Scope(stage, run, speaker, conversation.id, conversation.length)
        await scope.load()
        runner = StrategyRunner(scope, stack, Input(), conversation.options)
        await runner.admit(version)
        view = scope.run.memory
        last = await stage.store.read(conversations.state_before, conversation.id, name, scope.depth, view.withheld)
        session = await runner.open(version, last[2] if last else {})
        await session.call(Strategy.cleanup)
        if last and await view.private() == (last[0] in view.local_messages):
            await stage.store.write(conversations.keep_state, conversation.id, name, last[0], session.state)
