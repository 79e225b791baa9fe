"""Runs a strategy's hooks for one run, and takes over with the default strategy when it fails."""

import re
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import Any

from loomtui.chat import history, images
from loomtui.chat.app_guide import guide
from loomtui.chat.ctx_host import CtxHost
from loomtui.chat.dialogue import Dialogue
from loomtui.chat.fit import DoesNotFit
from loomtui.chat.scope import Scope
from loomtui.chat.toolbox import Toolbox
from loomtui.chat.wording import tokens_of, user_message
from loomtui.domain.errors import BadInput, LoomError, NotFound
from loomtui.domain.text import storable
from loomtui.sandbox.errors import StrategyError
from loomtui.sandbox.session import Session
from loomtui.sandbox.versions import Version
from loomtui.store import conversations
from loomtui.strategy import Strategy
from loomtui.strategy.slots import INPUT_POSITION, Item, Slot
from loomtui.strategy.values import Input, Message, Refuse, Retry, Scene, ToolCall, Turn

_REPLAYED = 1000  # messages
_COMMAND = re.compile(r"/(\w+)(?:\s+(.*))?", re.DOTALL)


class StrategyRunner:
    """Use it inside `stack`, which gives the worker back."""

    def __init__(self, scope: Scope, stack: AsyncExitStack, given: Input, options: dict[str, dict[str, Any]]) -> None:
        self._scope, self._stack, self._input, self._options = scope, stack, given, options
        self._strategies = scope.stage.strategies
        self.toolbox = Toolbox(scope)
        self.services = CtxHost(scope, self.toolbox, self._vet, given.text)
        self.session: Session | None = None
        self.sound = True  # no hook of the session has failed, so its state can be kept

    async def build(self, name: str, *, fall_back: bool = True) -> Dialogue:
        """The prompt's slots, from the strategy `name` if it can give them."""
        trace = self._scope.trace
        try:
            listing = await self._strategies.get(name)
            if listing.error and not fall_back:
                raise listing.error
            if listing.error and listing.live:
                trace.warn(f"{listing.error}. The last good version, {listing.live.id}, is in use.")
            return await self._build(listing.usable())
        except (StrategyError, NotFound) as error:
            fallback = await self._strategies.fallback()
            if not fall_back or (isinstance(error, StrategyError) and error.file == fallback.file):
                raise
            await self.failed(str(error))
            self.services.written_reply = self.services.models.writer = None
            trace.mistake(f"{str(error).rstrip('.')}. This turn used the bundled {fallback.name} strategy instead.")
            return await self._build(fallback)

    async def admit(self, version: Version) -> None:
        """Keeps local-only material from a strategy that names a remote model, before it has read anything."""
        scope = self._scope
        if scope.run.caller.remote or scope.recall_only:
            return
        source, values = version.all_source, version.values(self._options.get(version.name, {})).values()
        if not re.search(r"\.(named|prefer|reply_with)\b", source):
            return
        for name in scope.run.settings.config.models:
            mentioned = name in values or f'"{name}"' in source or f"'{name}'" in source
            if mentioned and scope.stage.speakers.is_remote(name):
                scope.run = scope.run.handed_to(scope.run.caller.name, remote=True)
                if scope.conversation:
                    await scope.run.memory.enter_conversation(scope.conversation)
                return

    async def open(self, version: Version, state: dict[str, Any]) -> Session:
        scope, config = self._scope, self._scope.run.settings.config
        saved = self._options.get(version.name, {})
        trace = scope.trace
        trace.strategy, trace.version, trace.file = version.name, version.id, version.file
        scope.run = scope.run.handed_to(f"strategy {version.name}")
        for mistake in version.mistakes:
            trace.mistake(str(mistake))
        trace.options = dict(version.values(saved))
        scene = Scene(
            now=scope.run.settings.clock.now(),
            budget=scope.budget(self._input.text),
            model=scope.capabilities,
            model_names=() if scope.recall_only else tuple(config.models),
            remote=scope.run.caller.remote,
            input=Input(self._input.text, tuple(replace(file, data="") for file in self._input.attachments)),
            user=config.me.name,
            conversation=scope.conversation,
            project=scope.run.caller.project,
            history_length=scope.depth,
            preview=scope.preview,
            guide=guide(config),
            options=saved,
            state=state,
        )
        self.session = await self._stack.enter_async_context(self._strategies.session(version, scene, self.services))
        self.sound = True
        self.toolbox.equip(self.session)
        return self.session

    @property
    def reviews(self) -> bool:
        """Whether the reply must be held back until the strategy has seen it."""
        return self._has(Strategy.on_reply)

    def refuse_bare_command(self) -> None:
        """For a turn that neither the strategy nor a model answers. A search for the word would only mislead."""
        typed = _COMMAND.fullmatch(self._input.text.strip())
        if self.session and typed and not typed[2] and typed[1] not in self.session.version.description.commands:
            raise _no_such_command(self.session.version, typed[1])

    async def review(self, reply: Message) -> str | Retry | None:
        assert self.session is not None
        try:
            outcome = await self.session.call(Strategy.on_reply, reply)
        except StrategyError as error:
            if self._scope.strict:
                raise
            self._scope.trace.mistake(f"{error}. The reply is shown unchecked.")
            await self.failed(str(error))
            return None
        return storable(outcome) if isinstance(outcome, str) else outcome

    async def after_turn(self, turn: Turn) -> None:
        if self._has(Strategy.after_turn):
            assert self.session is not None
            try:
                await self.session.call(Strategy.after_turn, turn)
            except StrategyError as error:
                if self._scope.strict:
                    raise
                self._scope.trace.mistake(f"{error}. The reply is unaffected.")
                await self.failed(str(error))

    async def failed(self, error: str) -> None:
        """Tell the strategy, if it can still listen."""
        if self.session and self._has(Strategy.on_error):
            try:
                await self.session.call(Strategy.on_error, error)
                return
            except StrategyError as failure:
                self._scope.trace.mistake(str(failure))
        self.sound = False

    def _has(self, hook: Callable[..., Any]) -> bool:
        return self.session is not None and self.session.has(hook)

    async def _build(self, version: Version) -> Dialogue:
        scope, store, last = self._scope, self._scope.stage.store, None
        if (needed := tokens_of([user_message(self._input.text)])) > scope.room:
            raise DoesNotFit("Your message", needed, scope.room)
        await self.admit(version)
        if thread := scope.conversation:
            last = await store.read(
                conversations.state_before, thread, version.name, scope.depth, scope.run.memory.withheld
            )
        session = await self.open(version, last[2] if last else {})
        if last is None:
            await session.call(Strategy.setup)
        if session.has(Strategy.replay):
            start = max(last[1] + 1 if last else 0, scope.depth - _REPLAYED)
            if missed := history.turns(await self.services.history(start, scope.depth)):
                await session.call(Strategy.replay, missed)
        await self._run_command(session)
        if self.services.written_reply is None:
            await session.call(Strategy.build)
            await self.toolbox.check_names(session.tools)
        if writer := self.services.models.writer:
            scope.speak_with(writer.speaker, writer.info)
        slots = [*session.slots, *self._file_slots({slot.name for slot in session.slots})]
        user = await images.with_images(scope, self._input, slots)
        return Dialogue(scope, self.toolbox, self._vet, slots, user, session.tools)

    async def _run_command(self, session: Session) -> None:
        """If the message is one of the strategy's slash commands."""
        typed = _COMMAND.fullmatch(self._input.text.strip())
        if not typed or not session.version.description.commands:  # One that declares none may read its own in `build`.
            return
        if typed[1] not in session.version.description.commands:
            if typed[1][0].isalpha():
                raise _no_such_command(session.version, typed[1])
            return
        takes = session.version.description.commands[typed[1]].schema.get("properties", {})
        try:
            text = await session.call_marked(typed[1], dict.fromkeys(takes, typed[2]) if typed[2] else _blank(takes))
        except StrategyError as error:  # No other strategy knows this command, so there is nothing to fall back on.
            self.sound = False
            raise LoomError(str(error)) from None
        if text is not None:
            self.services.written_reply = storable(text).strip() or "Nothing to show."

    def _file_slots(self, taken: set[str]) -> list[Slot]:
        """A strategy that fills a slot named `attachments` has placed them itself."""
        files = [file for file in self._input.attachments if file.text and "attachments" not in taken]
        share = 0.8 / max(1, len(files))
        return [
            Slot(file.name[:60], (Item(file.text),), f"Attached: {file.name}", "user", INPUT_POSITION - 1, 95, 0, share)
            for file in files
        ]

    async def _vet(self, call: ToolCall) -> ToolCall | Refuse | None:
        """A guard that breaks must not let the call through."""
        assert self.session is not None
        try:
            return await self.session.call(Strategy.on_tool_call, call)
        except LoomError as error:
            self._scope.trace.mistake(f"{error}. The call of {call.name} was refused.")
            self.sound = False
            return Refuse("its check failed")


def _no_such_command(version: Version, name: str) -> BadInput:
    known = ", ".join(f"/{command}" for command in version.description.commands) or "none"
    return BadInput(f"The strategy {version.name} has no command /{name[:64]}. It has: {known}.")


def _blank(parameters: dict[str, Any]) -> dict[str, str]:
    """A command that is typed alone gets its parameter's default, or else no text."""
    return {name: "" for name, rule in parameters.items() if "default" not in rule}
