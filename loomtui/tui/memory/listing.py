"""What the memory pane lists: the ids of one layer, and the rows near the view."""

from collections.abc import Sequence
from datetime import datetime

from loomtui.domain.claims import Claim
from loomtui.domain.records import Layer, Record
from loomtui.loom import Loom
from loomtui.memory.browse import parse_filter

_AROUND = 150  # rows fetched on each side of the one that is needed
_MOST_HELD = 3000


class Listing:
    def __init__(self, loom: Loom) -> None:
        self._loom = loom
        self.layer = Layer.INTERPRETATION
        self.query = ""
        self.by_meaning = False  # also ask recall, which is slower than typing
        self.every_status = False
        self.as_of: datetime | None = None
        self.ids: Sequence[str] = ()
        self.items: dict[str, Claim | Record] = {}
        self._past: dict[str, Claim] = {}

    async def load(self, near: str | None) -> bool:
        """Returns whether anything that may be in view has changed."""
        memory = self._loom.memory
        wanted = parse_filter(self.query, self._loom.settings.clock.now())
        claims = self.layer is Layer.INTERPRETATION
        current_only = claims and not self.every_status and not self.as_of
        ids = await memory.browse.ids(self.layer, wanted, current_only=current_only)
        if self.by_meaning and wanted.words:
            hits = await memory.recall.search(
                wanted.words,
                30,
                layers=[self.layer],
                since=wanted.since,
                until=wanted.until,
                author=wanted.author,
                source=wanted.source,
                kind=wanted.kind,
                touch=False,
            )
            ids = list(dict.fromkeys([*ids, *(hit.id for hit in hits if not (current_only and hit.outdated))]))
        if project := await self._loom.projects.focus():
            ids = await self._loom.projects.without_others(ids, project)
        past: dict[str, Claim] = {}
        if claims and self.as_of:
            then = await memory.claims.state(as_of=self.as_of, every_status=self.every_status)
            past = {claim.id: claim for claim in then}
            ids = [id for id in ids if id in past]
        self._past = past
        items = await self._around(ids, ids.index(near) if near in ids else 0)
        changed = ids != self.ids or any(self.items.get(id) != item for id, item in items.items())
        self.ids, self.items = ids, items
        return changed

    def lacks(self, index: int) -> bool:
        """Whether scrolling on from this row would soon reach one that is not here yet."""
        return any(id not in self.items for id in self.ids[max(0, index - _AROUND // 2) : index + _AROUND // 2])

    async def fetch_around(self, index: int) -> None:
        fetched = await self._around(self.ids, index)
        self.items = fetched if len(self.items) > _MOST_HELD else self.items | fetched

    async def _around(self, ids: Sequence[str], index: int) -> dict[str, Claim | Record]:
        wanted = ids[max(0, index - _AROUND) : index + _AROUND]
        if self._past:
            return {id: self._past[id] for id in wanted if id in self._past}
        return await self._loom.memory.browse.fetch(wanted)
