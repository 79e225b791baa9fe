"""One search, from a read query to its hits. Runs on the store's reading thread, on one snapshot."""

import math
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from loomtui.domain.records import Hit, Layer
from loomtui.memory.recall.catalog import Catalog, Mask
from loomtui.memory.recall.excerpts import match_start, matching_passage
from loomtui.memory.recall.hits import HitMaker
from loomtui.memory.recall.names import Name, names_in
from loomtui.memory.recall.query import Query, plain
from loomtui.memory.recall.ranking import Clues, Ranking
from loomtui.memory.recall.revisions import Revisions, latest_first
from loomtui.memory.recall.scope import Scope
from loomtui.memory.recall.series import one_date_each
from loomtui.memory.vectors import Probe
from loomtui.store.db import Db
from loomtui.store.index import item_of

_PAGE = 10  # so that the first hit is the same whether one or ten are asked for
_COMPARED = 30
_GLANCE = 500  # characters
_OUTDATED = 1.0  # log-odds


class Searcher:
    def __init__(self) -> None:
        self.catalog = Catalog()

    def names(self, db: Db, query: Query) -> list[Name]:
        self.catalog.refresh(db)
        return names_in(db, self.catalog, query)

    def clues(self, db: Db, query: Query, names: list[Name], now: datetime) -> Clues:
        self.catalog.refresh(db)
        return Clues(db, self.catalog, query, names, now)

    def search(self, db: Db, clues: Clues, probe: Probe | None, scope: Scope, k: int) -> list[Hit]:
        catalog, query, page = self.catalog, clues.query, max(k, _PAGE)
        catalog.refresh(db)
        if clues.version != catalog.version:  # Something was written meanwhile.
            clues = Clues(db, catalog, query, names_in(db, catalog, query), clues.now)
        names = clues.names
        allowed = scope.allowed(db, catalog)
        if not allowed.any():
            return []
        ranking = Ranking(db, catalog, clues, probe)
        allowed = one_date_each(catalog, allowed, query.periods[0].start if query.periods else scope.as_of or db.now)
        best = [(int(catalog.id[row]), score) for row, score in ranking.best(allowed, page)]

        maker = HitMaker(db, scope.as_of, query.text)
        hits: list[Hit] = []
        while best and len(hits) < page + _PAGE // 2:  # Revoked claims drop out here.
            hits += maker.hits(best[: page + _PAGE // 2])
            del best[: page + _PAGE // 2]
        hits = sorted(hits, key=lambda hit: _OUTDATED * hit.misleading - hit.score)[:page]
        hits += maker.hits(self._replacements(hits, allowed))
        scores = sorted((hit.score for hit in hits), reverse=True)
        hits[:_COMPARED] = latest_first(hits[:_COMPARED], self._reviser(db, query, hits[:_COMPARED], ranking, names))
        return [_finished(hit, score, query, ranking) for hit, score in zip(hits[:k], scores, strict=False)]

    def _replacements(self, hits: list[Hit], allowed: Mask) -> list[tuple[int, float]]:
        """The claims that hold instead of outdated hits, though they may share no word with the query."""
        present = {hit.id for hit in hits}
        fallen = [hit for hit in reversed(hits) if hit.misleading]
        wanted = {item_of(id): hit.score for hit in fallen if (id := hit.replaced_by) and id not in present}
        return [(item, score) for item, score in wanted.items() if allowed[self.catalog.rows_of([item])].any()]

    def _reviser(
        self, db: Db, query: Query, hits: list[Hit], ranking: Ranking, names: list[Name]
    ) -> Callable[[Hit, Hit], bool]:
        catalog, words = self.catalog, ranking.words

        def matched(hit: Hit) -> set[str]:
            row = catalog.rows_of([item_of(hit.id)])[0]
            return {plain(term.text) for term, holds in zip(words.terms, words.holders, strict=True) if holds[row]}

        revisions = Revisions(db, hits, matched, catalog.space)

        def revises(later: Hit, earlier: Hit) -> bool:
            # Whoever names a date or a person wants what was said then or by them, whatever came later.
            asked_for = query.periods or (names and later.author != earlier.author)
            if earlier.holding:
                return False
            return earlier.replaced_by == later.id or (not asked_for and revisions.revises(later, earlier))

        return revises


def _finished(hit: Hit, score: float, query: Query, ranking: Ranking) -> Hit:
    passage, words = hit.passage, ranking.words
    if hit.layer is Layer.RAW:  # The others were cut to size when they were made.
        wanted = [(term.forms, rarity) for term, rarity in zip(words.terms, words.rarities, strict=True)]
        passage = matching_passage(hit.text, wanted, ranking.meaning.by_passage.get(item_of(hit.id), []))
    return replace(hit, score=_share(score), passage=passage, match_at=match_start(passage, query.text, _GLANCE))


def _share(log_odds: float) -> float:
    """From 0 to 1, for display."""
    return round(1 / (1 + math.exp((6 - log_odds) / 3)), 4)
