"""The host's side of `ctx`. Each `@served` method is one call. `ctx_models.py` has those that reach a model."""

import asyncio
import time
from typing import Annotated, Any

from msgspec import Meta

from loomtui.chat import history
from loomtui.chat.ctx_models import CtxModels
from loomtui.chat.dialogue import Vet
from loomtui.chat.scope import Scope
from loomtui.chat.served import Count, Size, serve, served
from loomtui.chat.toolbox import Toolbox
from loomtui.chat.trace import Recalled
from loomtui.chat.wording import item_tokens
from loomtui.domain.claims import Claim
from loomtui.domain.context import WorkingContext
from loomtui.domain.conversations import ToolUse
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.plain import plain
from loomtui.domain.records import Hit, Layer, Record
from loomtui.domain.text import folded, one_line, storable
from loomtui.models.tokens import count_tokens
from loomtui.operations import memory
from loomtui.strategy.rows import TYPED
from loomtui.strategy.slots import Item
from loomtui.strategy.values import Message, ToolCall, ToolInfo

_MOST_WRITES = 50
_MOST_RECALLED = 300
_MOST_WARNINGS = 20
_PAGE = 50


class CtxHost:
    def __init__(self, scope: Scope, toolbox: Toolbox, vet: Vet, question: str = "") -> None:
        self._scope, self._toolbox = scope, toolbox
        self._question = folded(question[:2000])
        self._writes = 0
        self.models = CtxModels(scope, toolbox, vet, question)
        self.hits: list[Hit] | None = None  # all that `search` gave, once it has been called
        self.written_reply: str | None = None  # the strategy's own, in place of a model's

    async def answer(self, name: str, arguments: dict[str, Any]) -> Any:
        return await serve(name, arguments, self, self.models)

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
    async def operation(self, name: str, arguments: dict[str, Any]) -> tuple[str, Any]:
        """The result of any operation that reads, and the name of its items' type if the SDK has that type."""
        began = time.monotonic()
        result = await self._toolbox.read(name, arguments)
        self._scope.trace.recall_seconds += time.monotonic() - began
        items = result if isinstance(result, list) else [result]
        named = [item for item in items if isinstance(getattr(item, "id", None), str)]
        self._recalled([Recalled(one.id, one_line(getattr(one, "text", "")), why=f"from {name}") for one in named])
        if items and type(items[0]) in TYPED.values():
            return type(items[0]).__name__, result
        return "", plain(result, self._scope.run.settings.clock.zone)

    @served
    async def reply(self, text: Annotated[str, Meta(min_length=1)]) -> None:
        self.written_reply = storable(text)

    @served
    async def warn(self, text: str) -> None:
        trace = self._scope.trace
        if len(trace.warnings) < _MOST_WARNINGS:
            trace.warn(f"{trace.strategy}: {one_line(text, 400)}")

    async def _write(self, arguments: dict[str, Any], tool: str) -> str | None:
        self._writes += 1
        if self._writes > _MOST_WRITES:
            raise Refused(f"A strategy may write to memory {_MOST_WRITES} times in a run.")
        use, reference = await self._toolbox.write(ToolCall(tool, arguments))
        if use.status == "failed":
            raise BadInput(use.result)
        return reference

    def _recalled(self, found: list[Recalled]) -> None:
        self._scope.run.memory.note(one.id for one in found if one.id)
        recalled = self._scope.trace.recalled
        recalled += found[: max(0, _MOST_RECALLED - len(recalled))]
