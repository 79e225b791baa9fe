"""Searching and writing memory."""

from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from loomtui.domain.claims import Quote, Statement
from loomtui.domain.errors import BadInput
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Entry, Layer, Voice
from loomtui.memory import stating
from loomtui.runtime.chat.filing import file_entry
from loomtui.runtime.chat.tools.tool import Act, Caller, Result
from loomtui.store import records
from loomtui.store.db import Db
from loomtui.strategy.slots import cited

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime

_QUOTED = 200


class Search(Act):
    """Search the user's notes, mail and claims."""

    READ_ONLY = True
    query: str
    k: Annotated[int, Meta(ge=1, le=50)] = 6

    def reach(self, runtime: "Runtime") -> tuple[str, str]:
        return "tool.read", "memory"

    async def run(self, runtime: "Runtime", caller: Caller) -> Result:
        hits = await runtime.memory.recall.search(self.query, self.k, remote=caller.remote)
        return Result("\n".join(map(cited, hits)) or "Nothing in memory matches.")


class Remember(Act):
    """Store one lasting claim, as your inference. kind: note, task, decision, preference, person or risk."""

    text: Annotated[str, Meta(min_length=1, max_length=stating.MAX_LENGTH)]
    kind: str = "note"
    about: Annotated[str, Meta(description="a topic, such as launch/date")] = ""
    sources: Annotated[list[str], Meta(description="record ids", max_length=20)] = []  # noqa: RUF012

    def reach(self, runtime: "Runtime") -> tuple[str, str]:
        if self.kind not in runtime.memory.claims.kinds:
            raise BadInput(f"kind must be one of {', '.join(runtime.memory.claims.kinds)}.")
        return "tool.remember", "memory"

    async def run(self, runtime: "Runtime", caller: Caller) -> Result:
        return await runtime.store.write(self._state, caller)

    def _state(self, db: Db, caller: Caller) -> Result:
        ids: list[str | None] = list(self.sources)
        if caller.private:  # A claim is local-only by what it quotes.
            ids.append(file_entry(db, _written(db, self.text, caller), private=True, findable=False))
        found = records.many(db, [id for id in ids if id and IdKind.RECORD.owns(id)]).values()
        quotable = [r for r in found if r.layer is not Layer.SUMMARIES and (r.kind, r.voice) != ("turn", "inference")]
        if caller.private and not any(record.local_only for record in quotable):
            return Result("This is stored already.")
        statement = Statement(
            text=self.text,
            voice=Voice.INFERENCE,
            kind=self.kind,
            author=caller.name,
            about=self.about or None,
            valid_from=db.now.replace(microsecond=0),
            sources=tuple(Quote(record.id, record.text[:_QUOTED]) for record in quotable if record.text.strip()),
        )
        claim = stating.state(db, statement)
        return Result(f"Stored as [{claim.id}]: {claim.basis}, {claim.status}.", claim.id)


class Ingest(Act):
    """Store a text as a record. Only a strategy can."""

    text: Annotated[str, Meta(min_length=1, max_length=200_000)]
    title: Annotated[str, Meta(max_length=300)] = ""

    def reach(self, runtime: "Runtime") -> tuple[str, str]:
        return "tool.remember", "memory"

    async def run(self, runtime: "Runtime", caller: Caller) -> Result:
        def store(db: Db) -> str | None:
            return file_entry(db, _written(db, self.text, caller, self.title), private=caller.private)

        record = await runtime.store.write(store)
        return Result(f"Stored as [{record}]." if record else "This is stored already.", record)


def _written(db: Db, text: str, caller: Caller, title: str = "") -> Entry:
    return Entry(text=text, kind="tool", voice=Voice.INFERENCE, author=caller.name, time=db.now, title=title or None)
