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
_DAY = 86400
# People tell of things in the days after them, more than in the days before.
_DAYS_BEFORE, _DAYS_AFTER = 2, 7
_OUTSIDE = 0.75
_EARLIER_YEAR = 0.8
_YEARS_BACK = 12


class Words:
    """Which items hold which of the query's terms. Rare terms count for more."""

    def __init__(self, db: Db, catalog: Catalog, words: Sequence[str], phrases: Sequence[str]) -> None:
        self._db, self._catalog = db, catalog
        self.asked = len(words)
        self.terms: list[Term] = []
        self.holders: list[Mask] = []
        self.own = np.zeros(len(catalog), np.float32)
        self.nearby = np.zeros(len(catalog), np.float32)  # in the item or the messages around it
        self.further = np.zeros(len(catalog), np.float32)  # the same, twice as far
        self.matched = np.zeros(len(catalog), np.int8)
        total = 0.0
        for text in (*words, *phrases):
            term, rows = self._find(text)
            if not len(rows):
                continue
            rarity = math.log(1 + (len(catalog) - len(rows) + 0.5) / (len(rows) + 0.5))
            total += rarity
            self.own[rows] += rarity
            around = catalog.around(rows)
            self.nearby[around] += rarity
            self.further[catalog.around(around[[0, -1]].ravel())] += rarity
            self.matched[rows] += 1
            self.terms.append(term)
            self.holders.append(np.zeros(len(catalog), np.bool_))
            self.holders[-1][rows] = True
        # Between the share of the query that matched and the amount, so that scores compare across queries.
        self._unit = math.sqrt(total * math.log(len(catalog) + 1)) or 1.0
        self.own /= self._unit
        self.nearby /= self._unit
        self.further /= self._unit

    def bm25(self, rows: Rows) -> Values:
        items = self._catalog.id[rows].tolist()
        scores = search.bm25(self._db, self.terms, items) if self.terms else {}
        return np.array([scores.get(item, 0) / self._unit for item in items], np.float32)

    def _find(self, text: str) -> tuple[Term, Rows]:
        """A word that occurs nowhere may be one that is still being typed."""
        term = Term(text, other_forms=other_forms(text))
        items = search.holding(self._db, term)
        if not items and len(text) >= _SHORTEST_PREFIX and text.isalpha():
            term = Term(text, prefix=True)
            items = search.holding(self._db, term)
        return term, self._catalog.rows_of(items)


class Meaning:
    """Closeness in meaning, where 0 is unrelated. Rough at first, and exact for the rows that were `refined`."""

    def __init__(self, db: Db, catalog: Catalog, probe: Probe | None, words: Words) -> None:
        self._db, self._catalog = db, catalog
        self._probe = probe if probe and probe.space == catalog.space else None
        self.known: Mask = catalog.embedded & bool(self._probe)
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
            items = self._catalog.id[rows].tolist()
            cosines = vectors.cosines(self._db, self._probe.vector, items)
            self.closeness[rows] = self._scaled(np.array([cosines.get(item, 0) for item in items], np.float32))
            self._rough[rows] = False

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
                early, late = (start.timestamp() - catalog.time) / _DAY, (catalog.time - end.timestamp()) / _DAY
                rows = np.flatnonzero((early < 5 * _DAYS_BEFORE) & (late < 5 * _DAYS_AFTER))
                distance = np.maximum(early[rows] / _DAYS_BEFORE, late[rows] / _DAYS_AFTER)
                inside = (early[rows] <= 0) & (late[rows] < 0)
                nearness = weight * np.where(inside, 1, _OUTSIDE * np.exp(-distance.clip(min=0)))
                self.nearness[rows] = np.maximum(self.nearness[rows], nearness)
                self.inside[rows[inside]] = True
                self.spans.append((start, end))
                if inside.any() and start <= now:  # "In March" means the last March in which anything happened.
                    weight = _EARLIER_YEAR

    def spoken_of(self, spans: list[Span]) -> bool:
        """Whether a text that speaks of `spans` speaks of a named period, and not of a far longer one."""
        return any(
            start < named_end and end > named_start and end - start <= 8 * (named_end - named_start)
            for start, end in spans
            for named_start, named_end in self.spans
        )
