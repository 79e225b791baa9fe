"""The host's side of `ctx.model`: a strategy's own calls to a model, and its choice of who writes the reply."""

import asyncio
import time
from dataclasses import replace
from typing import Annotated, Any

from msgspec import Meta

from loomtui.chat import placeholders
from loomtui.chat.dialogue import Dialogue, Vet
from loomtui.chat.fit import fit
from loomtui.chat.placeholders import NOT_CALLED
from loomtui.chat.scope import Scope
from loomtui.chat.served import Count, served
from loomtui.chat.speakers import Tuned
from loomtui.chat.toolbox import Toolbox
from loomtui.chat.trace import Call, as_json
from loomtui.chat.wording import user_message
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.text import inert
from loomtui.models.tokens import count_tokens
from loomtui.strategy.slots import Item, Slot
from loomtui.strategy.values import Budget, Capabilities, Findings, ModelChoice

_NO_MODEL = "There is no model to call. Check ctx.model.available first."


class CtxModels:
    def __init__(self, scope: Scope, toolbox: Toolbox, vet: Vet, question: str) -> None:
        self._scope, self._toolbox, self._vet, self._question = scope, toolbox, vet, question
        self._own = replace(scope)  # It keeps the run's own model after another is chosen for the reply.
        self.calls = 0
        self.writer: Scope | None = None  # whose model is to write the reply, if not the run's own

    @served
    async def model(self, model: ModelChoice) -> Capabilities:
        return (await self._with(model)).capabilities

    @served
    async def reply_with(self, model: ModelChoice) -> Budget:
        self.writer = await self._with(model)
        return self.writer.budget(self._question)

    @served
    async def ask(
        self, prompt: str, system: str, max_tokens: Annotated[int, Meta(ge=1)] | None, model: ModelChoice
    ) -> str:
        scope = await self._with(model)
        if not self._may_call(scope):
            return NOT_CALLED
        return (await self._dialogue(scope, prompt, system, []).finish(0, max_tokens)).text

    @served
    async def tool_loop(
        self, prompt: str, system: str, tools: list[str], rounds: Count, model: ModelChoice
    ) -> Findings:
        scope = await self._with(model)
        await self._toolbox.check_names(tools)
        if not self._may_call(scope):
            return Findings(NOT_CALLED)
        rounds = min(rounds, scope.run.settings.config.sandbox.model_calls - self.calls)
        self.calls += rounds  # Taken in advance, since a hook inside the loop may call the model too.
        dialogue = self._dialogue(scope, prompt, system, tools)
        try:
            reply = await dialogue.finish(rounds)
        finally:
            self.calls -= rounds - len(dialogue.rounds)
        return Findings(reply.text, tuple(use for one in dialogue.rounds for use in one.uses))

    @served
    async def structured(self, prompt: str, system: str, schema: dict[str, Any], model: ModelChoice) -> Any:
        scope, written = await self._with(model), as_json(schema)
        # The host would run the expression, and one that backtracks could stall it.
        if '"pattern": "' in written or '"patternProperties"' in written:
            raise BadInput("A schema may hold no regular expression. Check the answer in the strategy.")
        if not self._may_call(scope):
            return placeholders.fitting(schema)
        assert scope.speaker is not None
        room, began = scope.room - 2 * count_tokens(written), time.monotonic()
        asked = await asyncio.to_thread(fit, _rules(system), user_message(prompt), room)
        value, usage = await scope.speaker.structured(asked.messages, schema, max_tokens=scope.reply_room)
        name, answer = f"structured, {scope.speaker.name}", inert(as_json(value), 4000)
        scope.trace.calls.append(Call("model", name, inert(prompt, 20_000), answer, time.monotonic() - began, usage))
        return value

    async def _with(self, choice: ModelChoice) -> Scope:
        """The run's scope, with the chosen model as its speaker."""
        scope, speaker = self._scope, self._own.speaker
        if choice.table is not None:
            if scope.recall_only:
                raise Refused("This conversation is set to use no model.")
            speaker = await scope.stage.speakers.table(choice.table, background=scope.background)
            # What the strategy has read cannot be taken back, so `StrategyRunner.admit` looks ahead for these.
            if speaker.remote and not scope.run.caller.remote:
                raise Refused(
                    f"[models.{choice.table}] is remote, and this run may see local-only material. "
                    f'Write "{choice.table}" in the strategy or in one of its options, so that the host knows in time.'
                )
        if speaker is None:
            return replace(scope, speaker=None)
        tuned = Tuned(speaker, choice.temperature, choice.reasoning_effort)
        return replace(scope, speaker=tuned, info=await speaker.info())

    def _dialogue(self, scope: Scope, prompt: str, system: str, tools: list[str]) -> Dialogue:
        assert scope.speaker is not None
        label = f"sub-call, {scope.speaker.name}"
        return Dialogue(scope, self._toolbox, self._vet, _rules(system), user_message(prompt), tools, label)

    def _may_call(self, scope: Scope) -> bool:
        """Raises if the strategy may not. False in a preview, where it goes on without an answer."""
        if scope.speaker is None:
            raise Refused(_NO_MODEL)
        most = scope.run.settings.config.sandbox.model_calls
        if self.calls >= most:
            raise Refused(f"A strategy may call the model {most} times in a run ([sandbox] model_calls).")
        self.calls += 1
        return not scope.preview


def _rules(system: str) -> list[Slot]:
    return [Slot("system", (Item(system),))] if system else []
