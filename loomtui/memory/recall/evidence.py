"""How each item bears on a query, by its words, its meaning and its date. Each covers the whole catalog."""

import math
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from loomtui.memory.recall.catalog import Catalog, Mask, Rows, Values
from loomtui.memory.recall.periods import Period, Span
from loomtui.memory.recall.word_forms import other_forms
from loomtui.memory.vectors import Probe
from loomtui.store import search, vectors
from loomtui.store.db import Db
from loomtui.store.search import Term

_SHORTEST_PREFIX = 3
_CHANCE = 0.02
_DAY = 86400
# People tell of things in the days after them, more than in the days before.
_DAYS_BEFORE, _DAYS_AFTER = 2, 7
_OUTSIDE = 0.75
_EARLIER_YEAR = 0.8
_YEARS_BACK = 12


class Words:
    """Which items hold which of the query's terms. Rare terms count for more."""

    def __init__(self, db: Db, catalog: Catalog, words: Sequence[str], phrases: Sequence[str]) -> None:
        self._catalog = catalog
        self.asked = len(words)
        self.terms: list[Term] = []
        self.rarities: list[float] = []
        self.holders: list[Mask] = []
        self.own = np.zeros(len(catalog), np.float32)
        self.nearby = np.zeros(len(catalog), np.float32)  # in the item or the messages around it
        self.further = np.zeros(len(catalog), np.float32)  # the same, twice as far
        self.matched = np.zeros(len(catalog), np.int8)
        total = 0.0
        for text in (*words, *phrases):
            term, rows = self._find(db, text)
            if not len(rows):
                continue
            rarity = math.log(1 + (len(catalog) - len(rows) + 0.5) / (len(rows) + 0.5))
            total += rarity
            self.own[rows] += rarity
            around = catalog.around(rows)
            self.nearby[around] += rarity
            before, after = catalog.before[around[0]], catalog.after[around[-1]]
            self.further[np.concatenate([*around, before, catalog.before[before], after, catalog.after[after]])] += (
                rarity
            )
            self.matched[rows] += 1
            self.terms.append(term)
            self.rarities.append(rarity)
            self.holders.append(np.zeros(len(catalog), np.bool_))
            self.holders[-1][rows] = True
        # Between the share of the query that matched and the amount, so that scores compare across queries.
        self._unit = math.sqrt(total * math.log(len(catalog) + 1)) or 1.0
        self.own /= self._unit
        self.nearby /= self._unit
        self.further /= self._unit

    def bm25(self, db: Db, rows: Rows) -> Values:
        items = self._catalog.id[rows].tolist()
        scores = search.bm25(db, self.terms, items) if self.terms else {}
        return np.array([scores.get(item, 0) / self._unit for item in items], np.float32)

    def _find(self, db: Db, text: str) -> tuple[Term, Rows]:
        """A word that occurs nowhere may be one that is still being typed."""
        term = Term(text, other_forms=other_forms(text))
        rows = self._catalog.holding(db, term)
        if not len(rows) and len(text) >= _SHORTEST_PREFIX and text.isalpha():
            term = Term(text, prefix=True)
            rows = self._catalog.holding(db, term)
        return term, rows


class Meaning:
    """Closeness in meaning, where 0 is unrelated. Rough at first, and exact for the rows that were `refined`."""

    def __init__(self, db: Db, catalog: Catalog, probe: Probe | None, words: Words) -> None:
        self._db, self._catalog = db, catalog
        self._probe = probe if probe and probe.space == catalog.space else None
        self.known: Mask = catalog.embedded & bool(self._probe)
        self.by_passage: dict[int, list[float]] = {}  # the cosines within each long item that was refined
        self._rough = self.known.copy()
        # Without a vector, an item is taken to be as close as its words suggest.
        self.closeness: Values = np.float32(0.1) + np.float32(0.3) * words.own.clip(max=1.5)
        if self._probe:
            self.closeness = np.where(
                self.known, self._scaled(catalog.rough_cosines(self._probe.vector)), self.closeness
            )

    def refine(self, rows: Rows) -> None:
        rows = np.unique(rows[self._rough[rows]])
        if self._probe and len(rows):
            self.closeness[rows] = self._scaled(self._exact(self._catalog.id[rows].tolist(), self._probe))
            self._rough[rows] = False

    def _exact(self, items: list[int], probe: Probe) -> Values:
        """For each item, the cosine of its closest passage, less what so many passages would gain by chance."""
        stored = dict(vectors.of_items(self._db, items))
        blobs = [stored.get(item) or bytes(len(probe.vector)) for item in items]
        passages = np.frombuffer(b"".join(blobs), np.int8).reshape(-1, len(probe.vector)).astype(np.float32)
        query = np.frombuffer(probe.vector, np.int8).astype(np.float32)
        # Not `@`, which would wake a pool of threads for so little.
        lengths = np.sqrt(np.einsum("ij,ij->i", passages, passages) * query.dot(query))
        cosines = np.einsum("ij,j->i", passages, query) / lengths.clip(min=1)
        counts = np.array([len(blob) // len(probe.vector) for blob in blobs])
        starts = np.cumsum(counts) - counts
        for at in np.flatnonzero(counts > 1):
            self.by_passage[items[at]] = cosines[starts[at] : starts[at] + counts[at]].tolist()
        best: Values = np.maximum.reduceat(cosines, starts) - _CHANCE * np.log(counts, dtype=np.float32)
        return best

    def _scaled(self, cosines: Values) -> Values:
        baseline = self._probe.space.baseline if self._probe else 0
        return (cosines - baseline) / (1 - baseline)


class Dates:
    """1 for an item inside a period that the query names, and less the further outside it lies."""

    def __init__(self, catalog: Catalog, periods: Sequence[Period], now: datetime) -> None:
        self.spans: list[Span] = []
        self.nearness = np.zeros(len(catalog), np.float32)
        self.inside = np.zeros(len(catalog), np.bool_)
        for period in periods:
            weight = 1.0
            for start, end in period.spans(range(now.year, now.year - _YEARS_BACK, -1)):
                self.spans.append((start, end))
                first, last = start.timestamp() - 5 * _DAYS_BEFORE * _DAY, end.timestamp() + 5 * _DAYS_AFTER * _DAY
                rows = np.flatnonzero((catalog.time > first) & (catalog.time < last))
                time = catalog.time[rows]
                early, late = (start.timestamp() - time) / _DAY, (time - end.timestamp()) / _DAY
                distance = np.maximum(early / _DAYS_BEFORE, late / _DAYS_AFTER)
                inside = (early <= 0) & (late < 0)
                nearness = weight * np.where(inside, 1, _OUTSIDE * np.exp(-distance.clip(min=0)))
                self.nearness[rows] = np.maximum(self.nearness[rows], nearness)
                self.inside[rows[inside]] = True
                if inside.any() and start <= now:  # "In March" means the last March in which anything happened.
                    weight = _EARLIER_YEAR

    def spoken_of(self, spans: list[Span]) -> bool:
        """Whether a text that speaks of `spans` speaks of a named period, and not of a far longer one."""
        return any(
            start < named_end and end > named_start and end - start <= 8 * (named_end - named_start)
            for start, end in spans
            for named_start, named_end in self.spans
        )
