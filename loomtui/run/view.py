"""Memory as one caller may see it.

Every run is held to the local-only rule here: a remote caller is shown nothing that rests on a local-only source, and
whatever a local caller writes after seeing such material is local-only too.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar

from loomtui.cards.cards import Cards
from loomtui.connectors.hub import Connectors, ConnectorStatus
from loomtui.domain.agenda import Gap, WorkingHours
from loomtui.domain.cards import Card
from loomtui.domain.claims import Claim, Quote, Statement
from loomtui.domain.context import WorkingContext
from loomtui.domain.conversations import cited_in
from loomtui.domain.errors import NotFound, Refused
from loomtui.domain.goals import Task
from loomtui.domain.ids import IdKind
from loomtui.domain.projects import project_name
from loomtui.domain.records import Entry, Hit, Layer, Record, Voice
from loomtui.domain.reports import Overview
from loomtui.domain.text import one_line
from loomtui.memory import agenda, written
from loomtui.memory.goals import tree
from loomtui.memory.memory import Memory
from loomtui.run.context import builder
from loomtui.run.context.focus import Focus
from loomtui.store import cards, messages, privacy, projects, sources
from loomtui.store.db import Db
from loomtui.store.privacy import Marked
from loomtui.store.store import Store

_QUOTED = 200  # characters of a record that a claim cites


class Identified(Protocol):
    @property
    def id(self) -> str | None: ...


P = ParamSpec("P")
M = TypeVar("M", bound=Marked)
Item = TypeVar("Item", bound=Identified)


@dataclass(slots=True)
class MemoryView:
    _store: Store
    _memory: Memory
    _cards: Cards
    _connectors: Connectors
    remote: bool = True
    dry: bool = False
    seen: set[str] = field(default_factory=set)  # the records and claims that the caller was given
    local_messages: set[str] = field(default_factory=set)  # of its conversation, those that drew on local-only material
    tainted: bool = False  # it saw local-only material in an earlier run
    focus: Focus = field(default_factory=Focus)  # the caller's project and name

    def for_reader(self, *, remote: bool, dry: bool | None = None) -> "MemoryView":
        """A new view, through which nothing has been seen yet."""
        parts = self._store, self._memory, self._cards, self._connectors
        return MemoryView(*parts, remote=remote, dry=self.dry if dry is None else dry, focus=self.focus)

    # The rule

    def hides(self, thing: Marked) -> bool:
        return privacy.hides(thing, remote=self.remote)

    def hidden_ids(self, db: Db, ids: Iterable[str]) -> set[str]:
        """Among records, claims and cards. A card is hidden with any of its evidence."""
        return privacy.local_only(db, ids) if self.remote else set()

    @property
    def withheld(self) -> set[str]:
        """The messages of its conversation that the caller may not see."""
        return self.local_messages if self.remote else set()

    async def private(self) -> bool:
        """Whether what the caller writes could hold local-only material."""
        if self.remote:
            return False
        if self.tainted or self.local_messages:
            return True
        return await self._store.read(messages.any_local_only, list(self.seen))

    def shown(self, things: Iterable[M]) -> list[M]:
        return [thing for thing in things if not self.hides(thing)]

    async def screened(self, items: Sequence[Item]) -> list[Item]:
        """`shown`, for anything that has the id of a record, a claim or a card."""
        hidden = await self._store.read(self.hidden_ids, [item.id for item in items if item.id])
        return [item for item in items if item.id not in hidden]

    def note(self, ids: Iterable[str]) -> None:
        self.seen.update(id for id in ids if id[0] in "rc")

    async def enter_conversation(self, id: str) -> None:
        self.local_messages = await self._store.read(messages.local_only, id)

    async def enter_source(self, name: str) -> None:
        """Call this before reading a file straight from the disk."""
        if self.remote and await self._store.read(sources.is_local_only, name):
            raise Refused("That file is local-only, and this model is remote.")
        if marked := await self._store.read(messages.local_only_record, name):
            self.note([marked])

    # Reading

    async def search(self, query: str, k: int, *, touch: bool = True, **filters: Any) -> list[Hit]:
        if filters.get("project") is None:
            filters["focus"] = self.focus.project
        hits = await self._memory.recall.search(query, k, remote=self.remote, touch=touch and not self.dry, **filters)
        self.note(hit.id for hit in hits)
        return hits

    async def state(
        self,
        *,
        as_of: datetime | None = None,
        every_status: bool = False,
        kinds: Iterable[str] = (),
        project: str | None = None,
    ) -> list[Claim]:
        """It notes none of them, since callers pass on only a few. They `note` those."""
        found = await self._memory.claims.state(as_of=as_of, every_status=every_status, kinds=kinds, project=project)
        return self.shown(filter(self.focus.admits, found) if project is None else found)

    async def fetch(self, ids: Iterable[str]) -> dict[str, Claim | Record]:
        """Those of these claims and records that exist and may be seen."""
        await self._memory.claims.catch_up()
        found = {item.id: item for item in self.shown((await self._memory.browse.fetch(ids)).values())}
        self.note(found)
        return found

    async def claims(self, ids: Iterable[str]) -> dict[str, Claim]:
        return {id: found for id, found in (await self.fetch(ids)).items() if isinstance(found, Claim)}

    async def read(self, id: str) -> Claim | Record:
        if found := await self.fetch([id]):
            return found[id]
        raise NotFound(f"There is no claim or record {one_line(id, 40)}.")

    async def context(
        self, task: str, budget: int, *, touch: bool = False, project: str | None = None
    ) -> WorkingContext:
        """Raises `BudgetTooSmall` if the parts that are never trimmed do not fit."""
        await self._memory.claims.catch_up()
        focus = self.focus if project is None else replace(self.focus, project=project_name(project))
        search = partial(self._memory.recall.search, task, remote=self.remote, touch=touch and not self.dry)
        hits = await search(builder.HITS, focus=focus.project)
        if focus.project:  # Its own matches go first, however well the general ones score.
            own = await search(builder.HITS // 2, project=focus.project)
            hits = list({hit.id: hit for hit in [*own, *hits]}.values())[: builder.HITS]
        context = await self._store.read(builder.build, hits, await self.connectors(), budget, self.hides, focus)
        await self._note_with_cards(context.ids)
        return context

    async def cards(self, *, every_status: bool = False) -> list[Card]:
        listed = await self.screened(await self._cards.list(every_status=every_status))
        self.note(id for card in listed for id in card.evidence)
        return listed

    async def card(self, id: str) -> Card:
        for card in await self.screened([await self._cards.get(id)]):
            self.note(card.evidence)
            return card
        raise IdKind.CARD.missing(id)

    async def task(self, id: str) -> Task:
        if await self._store.read(self.hidden_ids, [id]):
            raise IdKind.CLAIM.missing(id)
        await self._memory.claims.catch_up()
        return await self._store.read(tree.task, id)

    async def listing(
        self, query: Callable[Concatenate[Db, P], Sequence[Item]], /, *args: P.args, **kwargs: P.kwargs
    ) -> list[Item]:
        """What a query of the store gives, less what is hidden. An item is judged by its id and by the ids it cites."""
        await self._memory.claims.catch_up()
        return await self._screened_with_citations(await self._store.read(query, *args, **kwargs))

    async def free_times(self, start: datetime, end: datetime, minutes: int, hours: WorkingHours | None) -> list[Gap]:
        """A local-only event takes up its time for every caller. The gaps say nothing else about it."""
        return await self._store.read(agenda.free, start, end, minutes, hours)

    async def overview(self, whole: Overview) -> Overview:
        parts = [replace(part, lines=tuple(await self._screened_with_citations(part.lines))) for part in whole.parts]
        return Overview.of(whole.name, whole.title, parts, empty=not any(part.lines for part in parts))

    async def connectors(self) -> list[ConnectorStatus]:
        return await self._connectors.status()

    async def is_empty(self) -> bool:
        """Whether nothing has been brought in but chat."""
        return {source.name for source in await self._memory.intake.sources()} <= {written.SOURCE, written.LOCAL_SOURCE}

    async def recall_note(self) -> str | None:
        """Says so when search runs on keywords only."""
        return await self._memory.recall.note()

    async def _screened_with_citations(self, items: Sequence[Item]) -> list[Item]:
        named = [{item.id or "", *cited_in(getattr(item, "text", ""))} - {""} for item in items]
        hidden = await self._store.read(self.hidden_ids, set().union(*named))
        if self.focus.project:
            hidden |= await self._store.read(projects.elsewhere, self.focus.project, [item.id or "" for item in items])
        await self._note_with_cards([id for ids in named if not ids & hidden for id in ids])
        return [item for item, ids in zip(items, named, strict=True) if not ids & hidden]

    async def _note_with_cards(self, ids: Sequence[str]) -> None:
        self.note(ids)
        if named := list(filter(IdKind.CARD.owns, ids)):
            self.note(id for card in (await self._store.read(cards.many, named)).values() for id in card.evidence)

    # Writing. An operation calls these once the desk has cleared it.

    async def keep(self, entry: Entry, *, source: str = written.SOURCE) -> str | None:
        """Stores a record. Gives its id, or none if it was there already or was forgotten."""
        if self.focus.project and entry.kind in projects.SELF_NAMING:
            entry = replace(entry, meta={"project": self.focus.project} | entry.meta)
        id = await self._store.write(written.file_entry, entry, private=await self.private(), source=source)
        self.note(filter(None, [id]))
        return id

    async def remember(self, statement: Statement, cited: Sequence[str] = ()) -> Claim:
        """Stores a claim that rests on the `cited` records."""
        ids, private = list(filter(IdKind.RECORD.owns, cited)), await self.private()
        if private:  # A claim is local-only by what it quotes, so it is given such a record to quote.
            now = await self._store.read(lambda db: db.now)
            own = Entry(text=statement.text, kind="tool", voice=Voice.INFERENCE, author=statement.author, time=now)
            ids += filter(None, [await self._store.write(written.file_entry, own, private=True, findable=False)])
        found = [one for one in (await self.fetch(ids)).values() if isinstance(one, Record) and _quotable(one)]
        if private and not any(record.local_only for record in found):
            raise Refused("This is stored already.")
        quotes = tuple(Quote(record.id, record.text[:_QUOTED]) for record in found)
        claim = await self._memory.claims.remember(replace(statement, sources=quotes))
        self.note([claim.id])
        # It may have said what a local-only claim says, whose quotes must not come back to it.
        return replace(claim, sources=()) if self.hides(claim) else claim


def _quotable(record: Record) -> bool:
    """A summary or a model's reply only retells memory, so it is no evidence."""
    retold = record.layer is Layer.SUMMARIES or (record.kind, record.voice) == ("turn", Voice.INFERENCE)
    return not retold and bool(record.text.strip())
