"""The host's side of `ctx`. Each `@served` method is one call; its annotations are the check on its arguments."""

import asyncio
import time
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, TypeVar, get_type_hints

import msgspec
from msgspec import Meta

from loomtui.chat import history
from loomtui.chat.dialogue import Dialogue, Vet
from loomtui.chat.fit import fit
from loomtui.chat.scope import Scope
from loomtui.chat.toolbox import Toolbox
from loomtui.chat.trace import Call, Recalled, as_json
from loomtui.chat.wording import item_tokens, user_message
from loomtui.domain.claims import Claim
from loomtui.domain.context import WorkingContext
from loomtui.domain.conversations import ToolUse
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.records import Hit, Layer, Record
from loomtui.domain.text import folded, inert, one_line
from loomtui.models.tokens import count_tokens
from loomtui.operations import memory
from loomtui.strategy.slots import Item, Slot
from loomtui.strategy.values import Findings, Message, ToolCall, ToolInfo

F = TypeVar("F", bound=Callable[..., Any])
Count = Annotated[int, Meta(ge=0, le=200)]
Size = Annotated[int, Meta(ge=0, le=10**9)]

NOT_CALLED = "[No model is called in a preview.]"
_MOST_WRITES = 50
_MOST_RECALLED = 300
_PAGE = 50
_SERVED: dict[str, Callable[..., Any]] = {}


def served(method: F) -> F:
    _SERVED[method.__name__] = method
    return method


@cache
def _arguments_of(name: str) -> type[msgspec.Struct]:
    hints = get_type_hints(_SERVED[name], include_extras=True)
    return msgspec.defstruct(name, [field for field in hints.items() if field[0] != "return"])


class CtxHost:
    def __init__(self, scope: Scope, toolbox: Toolbox, vet: Vet, question: str = "") -> None:
        self._scope, self._toolbox, self._vet = scope, toolbox, vet
        self._question = folded(question[:2000])
        self._model_calls = self._writes = 0
        self.hits: list[Hit] | None = None  # all that `search` gave, once it has been called

    async def answer(self, name: str, arguments: dict[str, Any]) -> Any:
        if name not in _SERVED:
            raise BadInput(f"The host has no service {one_line(name, 40)!r}.")
        try:
            checked = msgspec.convert(arguments, _arguments_of(name))
        except msgspec.ValidationError as error:
            raise BadInput(f"{name}: {error}") from None
        return await _SERVED[name](self, **msgspec.structs.asdict(checked))

    def log(self, text: str) -> None:
        self._scope.trace.log(text)

    @served
    async def count_tokens(self, text: str) -> int:
        return await asyncio.to_thread(count_tokens, text)

    @served
    async def history(self, start: Size, stop: Size) -> list[Message]:
        scope = self._scope
        if not scope.conversation:
            return []
        stop = min(stop, scope.depth)
        return await scope.stage.store.read(history.between, scope.conversation, start, stop, scope.run.memory.withheld)

    @served
    async def history_within(self, tokens: int) -> list[Message]:
        kept: list[Message] = []
        for stop in range(self._scope.depth, 0, -_PAGE):
            for message in reversed(await self.history(max(0, stop - _PAGE), stop)):
                tokens -= item_tokens(Item(message=message), native=self._scope.info.tools, alone=True)
                if tokens < 0:
                    return kept[::-1]
                kept.append(message)
        return kept[::-1]

    @served
    async def search(self, query: str, k: Size, filters: dict[str, Any]) -> list[Hit]:
        if k == 0:
            return []
        run, began = self._scope.run, time.monotonic()
        # A strategy is the user's own code, so its reading passes the run's view but is not put to the gate.
        asked = memory.search.parse({"query": query, "k": min(k + 1, memory.MOST_HITS), **filters})
        found = await memory.search.run(run, asked)
        self._scope.trace.recall_seconds += time.monotonic() - began
        hits = [hit for hit in found if hit.kind != "turn" or folded(hit.text[:2000]) != self._question][:k]
        self.hits = [*(self.hits or ()), *hits]
        self._recalled([Recalled(hit.id, one_line(hit.text), hit.score, "outdated" * hit.outdated) for hit in hits])
        return hits

    @served
    async def state(self, query: str, k: Count, kind: str | None) -> list[Claim]:
        view, began = self._scope.run.memory, time.monotonic()
        hits = await view.search(query, k, layers=[Layer.INTERPRETATION], kind=kind)
        self._scope.trace.recall_seconds += time.monotonic() - began
        scores = {hit.replaced_by or hit.id: hit.score for hit in reversed(hits)}
        known = {claim.id: claim for claim in reversed(await view.state(kinds=[kind] if kind else []))}
        best = sorted(known.values(), key=lambda claim: (claim.id not in scores, -scores.get(claim.id, 0)))[:k]
        known |= await view.claims({rival for claim in best for rival in claim.rivals})
        chosen = {id: known[id] for claim in best for id in (claim.id, *claim.rivals) if id in known}
        self._recalled([Recalled(id, one_line(claim.text), scores.get(id), "it holds") for id, claim in chosen.items()])
        return list(chosen.values())

    @served
    async def read(self, id: str) -> Record | Claim:
        found = await self._scope.run.memory.read(id)
        self._recalled([Recalled(id, one_line(found.text), why="read by its id")])
        return found

    @served
    async def working_context(self, task: str, tokens: Size) -> WorkingContext:
        scope, trace, began = self._scope, self._scope.trace, time.monotonic()
        context = await scope.run.memory.context(task, tokens, touch=True)
        trace.recall_seconds += time.monotonic() - began
        items = [item for section in context.sections for item in section.items]
        self._recalled([Recalled(i.id, one_line(i.text), i.score, i.reason) for i in items if i.id])
        trace.left_out = [Recalled(left.id or left.section, "", why=left.reason) for left in context.left_out[:100]]
        return context

    @served
    async def ingest(self, text: str, title: str | None) -> None:
        await self._write({"text": text, "title": title}, "memory_ingest")

    @served
    async def propose(self, text: str, kind: str, about: str | None, sources: list[str]) -> str | None:
        return await self._write({"text": text, "kind": kind, "about": about, "sources": sources}, "memory_remember")

    @served
    async def tools(self) -> list[ToolInfo]:
        return [ToolInfo(tool.name, tool.description, tool.read_only) for tool in await self._toolbox.matching(["*"])]

    @served
    async def call_tool(self, name: str, arguments: dict[str, Any]) -> ToolUse:
        return await self._toolbox.use(ToolCall(name, arguments))

    @served
    async def ask(self, prompt: str, system: str, max_tokens: Annotated[int, Meta(ge=1)] | None) -> str:
        if self._may_call():
            return (await self._dialogue(prompt, system, []).finish(0, max_tokens)).text
        return NOT_CALLED

    @served
    async def tool_loop(self, prompt: str, system: str, tools: list[str], rounds: Count) -> Findings:
        if not self._may_call():
            return Findings(NOT_CALLED)
        rounds = min(rounds, self._scope.run.settings.config.sandbox.model_calls - self._model_calls)
        self._model_calls += rounds  # Taken in advance, since a hook inside the loop may call the model too.
        dialogue = self._dialogue(prompt, system, tools)
        try:
            reply = await dialogue.finish(rounds)
        finally:
            self._model_calls -= rounds - len(dialogue.rounds)
        return Findings(reply.text, tuple(use for one in dialogue.rounds for use in one.uses))

    @served
    async def structured(self, prompt: str, system: str, schema: dict[str, Any]) -> Any:
        scope, written = self._scope, as_json(schema)
        # The host would run the expression, and one that backtracks could stall it.
        if '"pattern": "' in written or '"patternProperties"' in written:
            raise BadInput("A schema may hold no regular expression. Check the answer in the strategy.")
        if not self._may_call():
            raise Refused("No model is called in a preview. Check ctx.preview first.")
        assert scope.speaker is not None
        room, began = scope.room - 2 * count_tokens(written), time.monotonic()
        asked = await asyncio.to_thread(fit, _rules(system), user_message(prompt), room)
        value, usage = await scope.speaker.structured(asked.messages, schema, max_tokens=scope.reply_room)
        answer = inert(as_json(value), 4000)
        scope.trace.calls.append(
            Call("model", "structured", inert(prompt, 20_000), answer, time.monotonic() - began, usage)
        )
        return value

    def _dialogue(self, prompt: str, system: str, tools: list[str]) -> Dialogue:
        return Dialogue(self._scope, self._toolbox, self._vet, _rules(system), user_message(prompt), tools, "sub-call")

    def _may_call(self) -> bool:
        """Raises if the strategy may not. False in a dry run, where it goes on without an answer."""
        if self._scope.speaker is None:
            raise Refused("There is no model to call. Check ctx.model.available first.")
        most = self._scope.run.settings.config.sandbox.model_calls
        if self._model_calls >= most:
            raise Refused(f"A strategy may call the model {most} times in a run ([sandbox] model_calls).")
        self._model_calls += 1
        return not self._scope.run.dry

    async def _write(self, arguments: dict[str, Any], tool: str) -> str | None:
        self._writes += 1
        if self._writes > _MOST_WRITES:
            raise Refused(f"A strategy may write to memory {_MOST_WRITES} times in a run.")
        use, reference = await self._toolbox.write(ToolCall(tool, arguments))
        if use.status == "failed":
            raise BadInput(use.result)
        return reference

    def _recalled(self, found: list[Recalled]) -> None:
        self._scope.run.memory.note(one.id for one in found)
        recalled = self._scope.trace.recalled
        recalled += found[: max(0, _MOST_RECALLED - len(recalled))]


def _rules(system: str) -> list[Slot]:
    return [Slot("system", (Item(system),))] if system else []
