"""Puts the later of two hits first when they say the same thing with different values."""

import re
from collections.abc import Callable

from loomtui.domain.records import Hit, Layer
from loomtui.memory.recall.query import content_words
from loomtui.store import search, vectors
from loomtui.store.db import Db
from loomtui.store.index import item_of
from loomtui.store.vectors import Space

_OPENING = 600  # characters
_SHARED_WORDS = 0.5
_ALIKE, _VERY_ALIKE = 0.55, 0.7  # closeness in meaning
_VALUE = re.compile(r"\d+|(?<=[\w,] )[A-Z]\w+")


def latest_first(hits: list[Hit], revises: Callable[[Hit, Hit], bool]) -> list[Hit]:
    """Each hit moves up to just before the first one that it revises. All else keeps its order."""
    ordered: list[Hit] = []
    for hit in hits:
        ahead_of = (at for at, other in enumerate(ordered) if revises(hit, other))
        at = next(ahead_of, len(ordered))
        # It must still follow any hit that revises it in turn.
        newer = [index for index in range(at, len(ordered)) if revises(ordered[index], hit)]
        ordered[at:at] = [*reversed([ordered.pop(index) for index in reversed(newer)]), hit]
    return ordered


class Revisions:
    """`matched` gives the query's terms that a hit holds."""

    def __init__(self, db: Db, hits: list[Hit], matched: Callable[[Hit], set[str]], space: Space | None) -> None:
        self._db = db
        self._space = space
        self._matched = {hit.id: matched(hit) for hit in hits}
        seen = search.glimpses(db, [item_of(hit.id) for hit in hits])
        # A question, a retelling or something known to be outdated gives no new value.
        self._stating = {
            hit.id
            for hit in hits
            if not (hit.outdated or seen[item_of(hit.id)].generated or hit.text.rstrip().endswith("?"))
        }
        self._words = {hit.id: content_words(hit.text[:_OPENING]) for hit in hits}
        self._values = {hit.id: {value.lower() for value in _VALUE.findall(hit.text[:_OPENING])} for hit in hits}

    def revises(self, later: Hit, earlier: Hit) -> bool:
        if not (later.time and earlier.time and later.time > earlier.time) or later.id not in self._stating:
            return False
        if earlier.layer is Layer.INTERPRETATION and not earlier.outdated:
            return False  # Only the ledger says when a claim stops holding.
        old, new = self._words[earlier.id], self._words[later.id]
        if not (old - new and new - old):
            return False
        # "Invoice 1043 is paid" does not revise "Invoice 1042 is paid" for someone who asks about 1042.
        missing = self._matched[earlier.id] - self._matched[later.id]
        if missing & self._values[earlier.id] or len(missing) > len(self._matched[later.id]):
            return False
        if not missing and len(old & new) >= _SHARED_WORDS * max(len(old), len(new)):
            return True
        other_values = self._values[earlier.id] - self._values[later.id]
        new_values = self._values[later.id] - self._values[earlier.id]
        if not missing and other_values and new_values and len(old & new) >= max(1, 0.25 * max(len(old), len(new))):
            return True
        if self._space is None:
            return False
        cosine = vectors.cosine_between(self._db, item_of(later.id), item_of(earlier.id), self._space.width) or 0
        closeness = (cosine - self._space.baseline) / (1 - self._space.baseline)
        return closeness >= (_ALIKE if other_values and new_values else _VERY_ALIKE)
