"""The filters of a search. They apply before ranking, so a narrow one still fills its page."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np

from loomtui.memory.recall.catalog import Catalog, Mask
from loomtui.memory.recall.names import written_by
from loomtui.store import projects, search
from loomtui.store.db import Db


@dataclass(frozen=True, slots=True, kw_only=True)
class Scope:
    layers: tuple[str, ...] = ()
    as_of: datetime | None = None
    since: datetime | None = None
    until: datetime | None = None
    author: str | None = None
    source: str | None = None
    kind: str | None = None
    project: str | None = None  # only what belongs to it
    focus: str | None = None  # all but what belongs to other projects
    remote: bool = False

    def allowed(self, db: Db, catalog: Catalog) -> Mask:
        mask = np.ones(len(catalog), np.bool_)
        if self.layers:
            mask &= catalog.labelled(catalog.layer, self.layers)
        if self.kind:
            mask &= catalog.labelled(catalog.kind, [self.kind.lower()])
        if self.since:
            mask &= catalog.time >= self.since.timestamp()
        for end in filter(None, (self.until, self.as_of)):
            mask &= catalog.time <= end.timestamp()
        if self.author:
            mask &= written_by(db, catalog, self.author)
        if self.source:
            sources = search.sources_like(db, self.source)
            mask &= np.isin(catalog.source, sources) | catalog.mask_of(search.claims_from(db, sources))
        if self.project:
            mask &= catalog.mask_of(projects.items(db, self.project, inside=True))
        if self.focus:
            mask &= ~catalog.mask_of(projects.items(db, self.focus, inside=False))
        if self.remote:
            mask &= ~catalog.mask_of(search.local_only(db))
        return mask
