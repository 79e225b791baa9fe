"""Shows one page of memory at a time, and keeps the way back."""

from loomtui.domain.claims import Claim
from loomtui.domain.errors import NotFound
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.loom import Loom
from loomtui.memory.browse import ClaimView
from loomtui.tui.memory import pages
from loomtui.tui.widgets.details import Block, Details


class Reader(Details):
    def __init__(self, loom: Loom) -> None:
        super().__init__()
        self._loom = loom
        self._trail: list[tuple[str, bool]] = []  # an id, and whether it is its history that is shown
        self.item: Claim | Record | None = None

    @property
    def is_open(self) -> bool:
        return bool(self._trail)

    async def open(self, id: str, *, fresh: bool = False, history: bool = False) -> None:
        blocks = await self._page(id, history)
        if fresh:
            self._trail.clear()
        if self._trail[-1:] != [(id, history)]:
            self._trail.append((id, history))
        self.show(blocks)

    async def back(self) -> None:
        del self._trail[-1:]
        await self.reload(keep_place=False)

    def close(self) -> None:
        self._trail.clear()

    async def reload(self, *, keep_place: bool = True) -> None:
        """If what was shown has been forgotten, the page before it comes back."""
        while trail := list(self._trail):
            try:
                blocks = await self._page(*trail[-1])
            except NotFound:
                del self._trail[len(trail) - 1 :]
                keep_place = False
            else:
                if trail == self._trail and blocks != self.blocks:
                    self.show(blocks, keep_place=keep_place)
                return

    async def _page(self, id: str, history: bool) -> list[Block]:
        memory, now = self._loom.memory, self._loom.settings.clock.now()
        if IdKind.ENTITY.owns(id):
            page, self.item = pages.entity_page(await memory.people.view(id), now), None
            return list(page)
        view = await memory.browse.view(id)
        if isinstance(view, ClaimView):
            self.item = view.claim
            if history:
                return list(pages.history_page(view, now))
            blocks = list(pages.claim_page(view, now))
        else:
            self.item = view.record
            quotes = [quote.quote for claim in view.claims for quote in claim.sources if quote.record == id]
            blocks = list(pages.record_page(view, now, quotes))
            if view.record.retired:
                return blocks
        return [*blocks, pages.retention(await memory.retention.explain(id))]
