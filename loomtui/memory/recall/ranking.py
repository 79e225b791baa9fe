"""Ranks items by a weighted sum of signals.

The cheap signals are worked out for everything, with rough vectors. The best few hundred get exact vectors, and the
best of those are read, for the signals that need their text.
"""

import math
import re
from datetime import datetime

import numpy as np

from loomtui.domain.claims import CURRENT
from loomtui.domain.records import Layer
from loomtui.memory import retention
from loomtui.memory.recall.catalog import Catalog, Mask, Rows, Values
from loomtui.memory.recall.evidence import Dates, Meaning, Words
from loomtui.memory.recall.focus import focused, in_long_exchange
from loomtui.memory.recall.names import Name, involvement
from loomtui.memory.recall.periods import mentioned_spans
from loomtui.memory.recall.query import Query
from loomtui.memory.vectors import Probe
from loomtui.store import search
from loomtui.store.db import Db

# In log-odds of being the right item. docs/recall.md says how they were set.
WEIGHTS = {
    "words": 0.8,  # it holds the query's terms
    "bm25": 0.6,  # the same, allowing for its length and for repeats
    "words_nearby": 1.2,  # it or the messages around it hold them
    "words_further": 1.8,  # the same, twice as far
    "meaning": 5.0,
    "meaning_nearby": 5.0,  # the closest in meaning among it and the messages around it
    "answers": 3.0,  # it follows a question that is like the query
    "person": 2.4,  # a named person wrote it
    "date": 5.0,  # it was written in or near a named period
    "speaks_of_date": 1.5,  # "yesterday" or "9 April" in its text falls in that period
    "tells_when": 2.0,  # the query asks when, and it names a time
    "substance": 0.45,  # it is more than "ok, thanks"
    "specifics": 0.45,  # it holds a name or a number
    "asks": -0.55,  # it ends in a question
    "retention": 0.5,
    "current_claim": 1.0,
    "retelling": -2.0,  # a digest or a model's reply, where the original is to be had
}
_EXACT = 200
_READ = 70
_SPECIFIC = re.compile(r"[a-z] [A-Z][a-z]|\d")
_TIME_WORD = re.compile(
    r"\b(yesterday|today|tonight|tomorrow|ago|recently|since|last|next|(week|weekend|month|year)s?"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|june|july|august|september|october"
    r"|november|december|\d{1,2} may|may \d{1,2}|\d{1,2}(st|nd|rd|th)|(19|20)\d\d|\d{1,2}:\d\d|\d{1,2} ?[ap]m)\b"
)
_CLEARLY = 0.1  # closer than chance by this much
_FAINT = 0.18
_LITTLE = 3  # hits, when none is
_FAR_BEHIND = 10  # log-odds behind the best


class Clues:
    """All that is known without the query's vector. It is worked out while the query is being embedded."""

    def __init__(self, db: Db, catalog: Catalog, query: Query, names: list[Name], now: datetime) -> None:
        self.query, self.names, self.now, self.version = query, names, now, catalog.version
        named = {name.word for name in names}
        topical = [word for word in query.words if word not in named]
        self.words = Words(db, catalog, topical or (() if query.periods else query.words), query.phrases)
        self.dates = Dates(catalog, query.periods, now)
        self.person = involvement(db, catalog, names, query)


class Ranking:
    def __init__(self, db: Db, catalog: Catalog, clues: Clues, probe: Probe | None) -> None:
        self._db, self._catalog, self._query = db, catalog, clues.query
        self.words, self._dates, self._person = clues.words, clues.dates, clues.person
        self.meaning = Meaning(db, catalog, probe, self.words)

    def best(self, allowed: Mask, k: int) -> list[tuple[int, float]]:
        """Rows and their scores, best first. There may be more than `k`, and none if nothing bears on the query."""
        rows = self.shortlist(allowed, k)
        clear = self._related(rows, _CLEARLY).any()
        rows = rows if clear else rows[self._related(rows, 0)]
        if not len(rows):
            return []
        signals = self.signals(rows)
        kept = self._plausible(rows, signals)
        rows, scores = rows[kept], focused(self._catalog, rows[kept], _sum(signals)[kept])
        order = np.lexsort((-self._catalog.id[rows], -self._catalog.time[rows], -scores))
        order = order[scores[order] > scores.max(initial=-math.inf) - _FAR_BEHIND][: None if clear else _LITTLE]
        return list(zip(rows[order].tolist(), scores[order].tolist(), strict=True))

    def shortlist(self, allowed: Mask, k: int) -> Rows:
        rows, scores = np.flatnonzero(allowed), _sum(self._cheap_signals(slice(None)))
        rows = _top(rows, scores if len(rows) == len(scores) else scores[rows], max(_EXACT, 4 * k))
        self.meaning.refine(rows)
        rows = _top(rows, _sum(self._cheap_signals(rows)), max(_READ, 2 * k))
        self.meaning.refine(self._catalog.around(rows).ravel())
        return rows

    def signals(self, rows: Rows) -> dict[str, Values]:
        catalog, query = self._catalog, self._query
        items, earlier = catalog.id[rows].tolist(), catalog.id[catalog.before[rows]].tolist()
        seen = search.glimpses(self._db, sorted({*items, *earlier}))
        own = [seen[item] for item in items]
        held = retention.scores(self._db, items)
        after_question = _values(["?" in seen[item].opening for item in earlier]) * (catalog.before[rows] != rows)
        digest = catalog.labelled(catalog.layer[rows], [Layer.SUMMARIES])

        signals = self._cheap_signals(rows)
        signals["bm25"] = self.words.bm25(self._db, rows)
        signals["answers"] = after_question * (self.meaning.closeness[catalog.before[rows]] - 0.15).clip(min=0)
        signals["specifics"] = _values([bool(_SPECIFIC.search(glimpse.opening)) for glimpse in own])
        signals["asks"] = _values([glimpse.opening.rstrip().endswith(("?", "？")) for glimpse in own])
        signals["retention"] = _values([held[item].score for item in items])
        signals["current_claim"] = _values([glimpse.status in CURRENT for glimpse in own])
        signals["retelling"] = np.where(digest, -0.5 if query.asks_overview else 1, _values([g.generated for g in own]))
        if query.asks_when:
            signals["tells_when"] = _values([bool(_TIME_WORD.search(glimpse.opening.lower())) for glimpse in own])
        if query.periods:
            written = map(self._db.time, catalog.time[rows].tolist())
            spans = (mentioned_spans(glimpse.opening[:400], at) for glimpse, at in zip(own, written, strict=True))
            signals["speaks_of_date"] = _values([self._dates.spoken_of(found) for found in spans])
        return signals

    def _cheap_signals(self, rows: Rows | slice) -> dict[str, Values]:
        catalog, closeness = self._catalog, self.meaning.closeness
        brevity = catalog.brevity[rows]
        own, claim = self.words.own[rows] * brevity, catalog.id[rows] < 0
        return {
            "words": own,
            "bm25": own,  # until it is worked out
            "words_nearby": self.words.nearby[rows] * brevity,
            "words_further": self.words.further[rows] * brevity,
            "meaning": closeness[rows],
            "meaning_nearby": catalog.most_around(closeness, rows),
            "person": self._person[rows],
            "date": self._dates.nearness[rows],
            "substance": catalog.substance[rows],
            "current_claim": claim.astype(np.float32),  # until its status is read
        }

    def _related(self, rows: Rows, margin: float) -> Mask:
        """Whether each is reason enough to answer at all. Among more items, chance alone brings a closer one."""
        closeness, known = self.meaning.closeness[rows], self.meaning.known[rows]
        matched = self.words.matched[rows]
        share = matched / max(self.words.asked, 1)
        chance = max(0.22, 0.16 + 0.045 * math.log10(len(self._catalog))) + margin
        by_meaning = closeness + 0.06 * matched.clip(max=2) + 0.16 * self._person[rows] >= chance
        by_words = (share > 0.5) | (~known & ((share >= 1 / 3) | (matched >= 2) | (matched * self._person[rows] > 0)))
        related: Mask = (known & by_meaning) | by_words | self._dates.inside[rows]
        return related

    def _plausible(self, rows: Rows, signals: dict[str, Values]) -> Mask:
        """Whether each has anything to do with the query, once something has. "Thanks!" next to a match has not."""
        known = self.meaning.known[rows]
        itself = (known & (signals["meaning"] >= _FAINT + _CLEARLY)) | (signals["words"] > 0) | (signals["date"] > 0.3)
        beside = (known & (signals["meaning_nearby"] >= _FAINT)) | (signals["words_nearby"] > 0)
        says_something = (signals["substance"] > math.log(1 / 4)) | (signals["answers"] > 0) | (signals["person"] > 0)
        # People speak in short turns, and stay on a subject for many without naming it again.
        near = beside | (signals["words_further"] > 0)
        in_discussion = near & in_long_exchange(self._catalog, rows) & (signals["substance"] > math.log(1 / 16))
        plausible: Mask = self._related(rows, 0) | itself | (beside & says_something) | in_discussion
        return plausible


def _values(numbers: list[float] | list[int] | list[bool]) -> Values:
    return np.array(numbers, np.float32)


def _top(rows: Rows, scores: Values, size: int) -> Rows:
    return rows[np.argpartition(-scores, size)[:size]] if len(rows) > size else rows


def _sum(signals: dict[str, Values]) -> Values:
    total = np.zeros_like(signals["words"])
    for name, values in signals.items():
        total += np.float32(WEIGHTS[name]) * values
    return total
