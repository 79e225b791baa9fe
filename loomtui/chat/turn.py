"""One turn: the strategy fills slots, the model writes, and the reply is stored as it grows."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, replace
from typing import Any

from loomtui.chat import history, recall_only
from loomtui.chat.dialogue import Dialogue
from loomtui.chat.fit import Prompt
from loomtui.chat.review import reviewed
from loomtui.chat.scope import Scope
from loomtui.chat.strategy_runner import StrategyRunner
from loomtui.chat.trace import Trace, without_images
from loomtui.domain.conversations import ChatMessage, Citation, Conversation, Ending, ToolUse, cited_in, ids_in
from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line
from loomtui.memory import written
from loomtui.models.errors import ModelError
from loomtui.models.values import Delta
from loomtui.store import conversations, messages
from loomtui.store.db import Db, to_json
from loomtui.strategy import Strategy
from loomtui.strategy.values import Input, Turn

_SAVE_SECONDS = 0.5


@dataclass(frozen=True, slots=True)
class Update:
    """A turn as it stands. The reply's text only ever grows."""

    question: ChatMessage
    reply: ChatMessage
    doing: str = ""


Watcher = Callable[[Update], None]


def note_prompt(trace: Trace, prompt: Prompt) -> None:
    trace.slots, trace.messages, trace.tools = prompt.slots, without_images(prompt.messages), prompt.tools


class TurnRun:
    def __init__(
        self, scope: Scope, conversation: Conversation, question: ChatMessage, reply: ChatMessage, watch: Watcher
    ) -> None:
        self._scope, self._store, self._trace = scope, scope.stage.store, scope.trace
        self._conversation, self._question, self._reply, self._watch = conversation, question, reply, watch
        self._began = time.monotonic()
        self._new_round = False
        self._held_back = False  # nothing of the reply is shown or stored until the strategy has seen it
        scope.doing = self._show

    async def run(self, given: Input) -> ChatMessage:
        """A failure comes back as a failed reply. Cancelling keeps what was written."""
        saving = asyncio.create_task(self._keep_saving())
        async with AsyncExitStack() as stack:
            runner = StrategyRunner(self._scope, stack, given, self._conversation.options)
            try:
                await self._answer(runner)
            except LoomError as error:
                self._change(Ending.FAILED, error=one_line(str(error), 600))
                await runner.failed(str(error))
            finally:
                saving.cancel()
                if self._reply.status is Ending.WRITING:
                    self._change(Ending.STOPPED)
                await asyncio.shield(self._finish(runner))
        return self._reply

    async def _answer(self, runner: StrategyRunner) -> None:
        scope, config = self._scope, self._scope.run.settings.config.chat
        self._show(f"Reaching {scope.speaker.name}" if scope.speaker else "Recalling")
        await scope.load()
        self._show("Recalling")
        dialogue = await runner.build(self._conversation.strategy or config.strategy, fall_back=not scope.strict)
        self._reply = replace(self._reply, strategy=self._trace.strategy)
        if (own := runner.services.written_reply) is not None:
            self._trace.model = None
            self._reply = replace(self._reply, text=own, model=None)
            await self._cite([id for id in cited_in(own) if id in scope.run.memory.seen])
        elif scope.speaker:
            self._reply = replace(self._reply, model=scope.speaker.name)
            await self._converse(runner, dialogue, config.tool_rounds)
            await self._cite(self._checked_citations())
        else:
            runner.refuse_bare_command()
            with suppress(LoomError):  # Nothing is sent, so a prompt that does not fit is no reason to fail.
                note_prompt(self._trace, await dialogue.prompt())
            text, cited = await recall_only.answer(scope, runner.services, self._question.text)
            self._reply = replace(self._reply, text=text)
            await self._cite(cited)
        self._change(Ending.DONE, seconds=time.monotonic() - self._began)
        if runner.session and runner.session.has(Strategy.after_turn):
            await self._store.write(messages.save, self._reply, list(scope.run.memory.seen))
            self._show(f"{self._trace.strategy} is finishing")
            await runner.after_turn(Turn(history.as_message(self._question), history.as_message(self._reply)))

    async def _converse(self, runner: StrategyRunner, dialogue: Dialogue, rounds: int) -> None:
        dialogue.on_prompt, dialogue.on_delta, dialogue.on_use = self._sending, self._write, self._used
        self._held_back = runner.reviews
        reply = await dialogue.finish(rounds)
        if self._held_back:
            self._show(f"{self._trace.strategy} is checking the reply")
            text = "\n\n".join(filter(None, [*(one.text for one in dialogue.rounds), reply.text]))
            text = await reviewed(runner, dialogue, text, rounds)
            self._reply = replace(self._reply, text=text)
            self._show("Writing")
        self._change(prompt_tokens=reply.usage.input)
        if reply.truncated:
            scope = dialogue.scope
            advice = scope.info.after_cut_off(scope.run.settings.config.chat.reply_tokens)
            self._trace.warn(f"The reply ran into its length limit. {advice}")
        elif not self._reply.text.strip() and not self._reply.details.tools:
            raise ModelError(f"{self._trace.model} gave an empty reply.")

    def _sending(self, prompt: Prompt) -> None:
        note_prompt(self._trace, prompt)
        self._change(window=self._trace.window, prompt_tokens=self._trace.tokens)
        self._new_round = bool(self._reply.text)

    def _write(self, delta: Delta) -> None:
        if delta.text and not self._held_back:
            gap, self._new_round = "\n\n" * self._new_round, False
            self._reply = replace(self._reply, text=self._reply.text + gap + delta.text)
        if delta.reasoning and not self._held_back:
            self._change(reasoning=self._reply.details.reasoning + delta.reasoning)
        self._show("Writing" if delta.text else "Thinking")

    def _used(self, use: ToolUse) -> None:
        others = [other for other in self._reply.details.tools if not (use.card and other.card == use.card)]
        self._change(tools=(*others, use))

    def _show(self, doing: str, waiting: ToolUse | None = None) -> None:
        if waiting:
            self._used(waiting)
        self._watch(Update(self._question, self._reply, doing))

    def _change(self, status: Ending | None = None, **details: Any) -> None:
        changed = replace(self._reply.details, warnings=tuple(self._trace.warnings), **details)
        self._reply = replace(self._reply, status=status or self._reply.status, details=changed)

    def _checked_citations(self) -> list[str]:
        shown, cited = set(ids_in(self._trace.prompt)), cited_in(self._reply.text)
        if invented := [id for id in cited if id not in shown]:
            self._trace.warn(f"The reply cites {', '.join(invented[:8])}, which the model was not shown.")
        return [id for id in cited if id in shown]

    async def _cite(self, ids: list[str]) -> None:
        wanted = [id for id in ids if id[0] in "rc"]
        found = await self._scope.run.memory.fetch(wanted) if wanted else {}
        self._change(citations=tuple(Citation(id, recall_only.origin(found[id])) for id in ids if id in found))

    async def _keep_saving(self) -> None:
        """So that a killed process loses half a second at most."""
        saved = self._reply
        while True:
            await asyncio.sleep(_SAVE_SECONDS)
            if saved != self._reply:
                saved = self._reply
                with suppress(LoomError):  # The last write will report it.
                    await self._store.jot(messages.save, saved, list(self._scope.run.memory.seen))

    async def _finish(self, runner: StrategyRunner) -> None:
        trace = self._trace
        trace.seconds = time.monotonic() - self._began
        if self._reply.status is not Ending.DONE:
            await self._cite(self._checked_citations())
        shown = {use.card for use in self._reply.details.tools}
        others = [use for use in runner.toolbox.cards if use.card not in shown]  # the strategy's own
        self._change(tools=(*self._reply.details.tools, *others), seconds=trace.seconds)
        self._reply = replace(self._reply, tokens=trace.usage.tokens, cost=trace.usage.cost)
        await self._store.write(self._store_all, runner, await self._scope.run.memory.private())
        self._show("")

    def _store_all(self, db: Db, runner: StrategyRunner, private: bool) -> None:
        reply, session = self._reply, runner.session
        conversations.get(db, reply.conversation)  # It may have been deleted meanwhile.
        messages.save(db, reply, self._scope.run.memory.seen)
        messages.update(db, reply.id, writer=None, model=reply.model)
        messages.keep_trace(db, reply.id, to_json(self._trace))
        conversations.spend(db, reply.conversation, reply.tokens, reply.cost)
        written.file_message(db, self._question, self._scope.run.settings.config.me.name or None)
        if reply.model:
            written.file_message(db, reply, reply.model, private=private)
        if session and runner.sound and reply.status is not Ending.STOPPED and session.remembers:
            conversations.keep_state(db, reply.conversation, session.version.name, reply.id, session.state)
