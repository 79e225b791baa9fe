"""A copy in memory of what ranking needs to know of every item: about 160 bytes each, and no text.

Scanning this takes milliseconds, where scanning the encrypted file takes a second. It is used only on the store's
reading thread, and brought up to date at the start of each search.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loomtui.memory.recall import sketches
from loomtui.memory.recall.query import name_words
from loomtui.store import search, vectors
from loomtui.store.db import Db, Row

Rows = NDArray[np.intp]
Values = NDArray[np.float32]
Mask = NDArray[np.bool_]

_CONVERSATIONAL = ("message", "mail", "turn")
_PAUSE = 12 * 3600  # seconds of silence that end an exchange, other than by mail
_CHUNK = 5000
_COMMON = 500  # items that hold a term
_KEPT_ROWS = 3  # for each item, over all the common terms that are kept
_LONG_TEXT = 800  # bytes, beyond which holding a word says less and less
_FULL_MESSAGE = 250
# The arrays that each step of the first load adds to.
_LOADED = (
    *("id", "time", "length", "source", "layer", "kind", "author", "thread"),
    *("embedded", "_sketches", "_later_items", "_later_sketches"),
)
_ALL, _BEFORE_ALL = 2**62, -(2**62)


class Labels(dict[str, int]):
    """Numbers strings in order of appearance."""

    def __missing__(self, label: str) -> int:
        number = self[label] = len(self)
        return number


class Catalog:
    """One row for each item, in order of id."""

    def __init__(self) -> None:
        self.space: vectors.Space | None = None
        self._seen: int | None = None
        self._loading: tuple[int, int] | None = None  # the latest change when it began, and the last item read
        self._clear()

    def _clear(self) -> None:
        self._steps: dict[str, list[NDArray[Any]]] = {name: [] for name in _LOADED}
        self.labels = Labels()  # of layers and kinds
        self.authors = Labels({"": 0})
        self.authors_by_word: dict[str, list[int]] = {}
        self._named_authors = 1
        self.id = np.empty(0, np.int64)
        self.time = np.empty(0, np.float64)
        self.length = self.source = self.layer = self.kind = self.author = np.empty(0, np.int32)
        self.thread = np.empty(0, np.int64)
        self._row_by_id = np.empty(0, np.int32)
        self._common_terms: dict[search.Term, Rows] = {}
        self.brevity: Values = np.empty(0, np.float32)  # what holding a word counts for, at its length
        self.substance: Values = np.empty(0, np.float32)  # below 0 for a record shorter than a full message
        self.embedded: Mask = np.empty(0, np.bool_)
        self._sketches = np.empty((-(-self.space.dimensions // 64) if self.space else 0, 0), np.uint64)
        # The passages of long records after their first, and whose each is.
        self._later_sketches = self._sketches.copy()
        self._later_items = np.empty(0, np.int64)
        self._later_rows = self.before = self.after = np.empty(0, np.intp)
        # Messages that follow one another are an exchange, in which `turn` counts up. 0 stands for none.
        self.exchange = self.turn = np.empty(0, np.int32)
        self.exchange_size = np.zeros(1, np.intp)

    @property
    def version(self) -> object:
        """Differs once anything has been added, changed or removed."""
        return self._seen, self.space

    def __len__(self) -> int:
        return len(self.id)

    def load_some(self, db: Db, most: int = _CHUNK) -> bool:
        """One step of the first load, so that other reads get their turn. Returns whether there is more."""
        space = vectors.space(db)
        if space == self.space and self._seen is not None:
            return False
        loading, self._loading, self._seen = self._loading, None, None
        if loading is None or space != self.space:
            self.space, loading = space, (search.last_change(db), _BEFORE_ALL)
            self._clear()
        began, after = loading
        self._replace([], search.items_after(db, after, most))
        if len(self):
            self._add_sketches(vectors.sketches_between(db, after + 1, int(self.id[-1])))
        if len(self) == most:
            self._loading = began, int(self.id[-1])
            self._set_aside()
            return True
        self._join_steps()
        self._finish(began)  # What changed between the steps is in the log.
        return False

    def _set_aside(self) -> None:
        """Adding each step to those before it would copy them all, every time."""
        for name, steps in self._steps.items():
            steps.append(getattr(self, name))
            setattr(self, name, steps[-1][..., :0])

    def _join_steps(self) -> None:
        for name, steps in self._steps.items():
            setattr(self, name, np.concatenate([*steps, getattr(self, name)], axis=-1))
            steps.clear()
        self._index_ids()

    def _index_ids(self) -> None:
        if len(self):
            self._row_by_id = np.zeros(self.id[-1] - self.id[0] + 1, np.int32)
            self._row_by_id[self.id - self.id[0]] = np.arange(len(self))

    def refresh(self, db: Db) -> None:
        self.load_some(db, _ALL)
        seen, latest = self._seen, search.last_change(db)
        if seen is None or seen == latest:
            return
        self._seen = None  # so that a failure half way leads to a new load
        if (changed := search.changed_since(db, seen)) is None:
            self.load_some(db, _ALL)
            return
        self._replace(changed, search.items(db, changed))
        self._add_sketches(vectors.sketches(db, changed))
        self._finish(latest)

    def _finish(self, latest: int) -> None:
        self._link_neighbours()
        self._later_rows = np.searchsorted(self.id, self._later_items)
        self._common_terms = {}
        length = self.length.astype(np.float32).clip(min=1)
        self.brevity = np.sqrt(np.sqrt((_LONG_TEXT / length).clip(max=1)))
        self.substance = (self.id > 0) * np.log((length / _FULL_MESSAGE).clip(max=1))
        for author, number in islice(self.authors.items(), self._named_authors, None):
            for word in name_words(author.partition("@")[0]):
                self.authors_by_word.setdefault(word, []).append(number)
        self._named_authors = len(self.authors)
        self._seen = latest

    def rows_of(self, items: Sequence[int]) -> Rows:
        """Leaves out what is not listed."""
        wanted = np.asarray(items, np.int64)
        if not len(self):
            return np.empty(0, np.intp)
        rows = self._row_by_id.take(wanted - self.id[0], mode="clip")
        listed: Rows = rows[self.id[rows] == wanted].astype(np.intp)
        return listed

    def holding(self, db: Db, term: search.Term) -> Rows:
        """The rows that hold a term. Those of common terms, which cost most and recur most, are kept for a while."""
        rows = self._common_terms.pop(term, None)
        if rows is None:
            rows = self.rows_of(search.holding(db, term))
        if len(rows) > _COMMON:
            self._common_terms[term] = rows
            while sum(map(len, self._common_terms.values())) > _KEPT_ROWS * len(self):
                del self._common_terms[next(iter(self._common_terms))]
        return rows

    def mask_of(self, items: Sequence[int]) -> Mask:
        mask = np.zeros(len(self), np.bool_)
        mask[self.rows_of(items)] = True
        return mask

    def labelled(self, column: NDArray[np.int32], labels: Iterable[str]) -> Mask:
        return np.isin(column, [self.labels[label] for label in labels if label in self.labels])

    def around(self, rows: Rows) -> Rows:
        """Five arrays: the two messages before each row, the row, and the two after. An end repeats itself."""
        before, after = self.before[rows], self.after[rows]
        return np.stack([self.before[before], before, rows, after, self.after[after]])

    def most_around(self, values: Values, rows: Rows | slice) -> Values:
        if not isinstance(rows, slice):
            most: Values = values[self.around(rows)].max(axis=0)
            return most
        for _ in range(2):  # For the whole catalog, two steps are quicker.
            values = np.maximum(values, np.maximum(values.take(self.before), values.take(self.after)))
        return values[rows]

    def rough_cosines(self, vector: bytes) -> Values:
        """For each item, that of its closest passage."""
        cosines = sketches.rough_cosines(self._sketches, vector)
        if len(self._later_rows):
            np.maximum.at(cosines, self._later_rows, sketches.rough_cosines(self._later_sketches, vector))
        return cosines

    def _replace(self, changed: list[int], rows: Iterable[Row]) -> None:
        kept = np.flatnonzero(~self.mask_of(changed))
        old = (self.id, self.time, self.length, self.source, self.layer, self.kind, self.author, self.thread)
        parts: list[list[NDArray[Any]]] = [[column[kept]] for column in old]
        stream = iter(rows)
        while chunk := list(islice(stream, _CHUNK)):
            *numbers, layers, kinds, authors, threads = zip(*chunk, strict=True)
            coded = (map(self.labels.__getitem__, layers), map(self.labels.__getitem__, kinds))
            columns = (*numbers, *coded, map(self.authors.__getitem__, authors), map(hash, threads))
            for part, column in zip(parts, columns, strict=True):
                part.append(np.fromiter(column, part[0].dtype, len(chunk)))
        order = np.argsort(np.concatenate(parts[0]), kind="stable")
        self.id, self.time, self.length, self.source, self.layer, self.kind, self.author, self.thread = (
            np.concatenate(part)[order] for part in parts
        )
        self._index_ids()
        if changed:
            unchanged = ~np.isin(self._later_items, changed)
            self._later_items, self._later_sketches = self._later_items[unchanged], self._later_sketches[:, unchanged]
        added = len(order) - len(kept)
        self.embedded = np.pad(self.embedded[kept], (0, added))[order]
        self._sketches = np.pad(self._sketches.take(kept, axis=1), ((0, 0), (0, added))).take(order, axis=1)

    def _add_sketches(self, rows: Iterable[tuple[int, bytes]]) -> None:
        stream, size = iter(rows), self.space.width // 8 if self.space else 1
        while chunk := list(islice(stream, _CHUNK)):
            items, bits = zip(*chunk, strict=True)
            owners = np.repeat(items, [len(blob) // size for blob in bits])
            words = sketches.as_words(np.frombuffer(b"".join(bits), np.uint8).reshape(-1, size))
            at = self.rows_of(items)
            listed, first = np.isin(owners, self.id[at]), np.r_[True, owners[1:] != owners[:-1]]
            self._sketches[:, at] = words[:, listed & first]
            self.embedded[at] = True
            self._later_items = np.concatenate([self._later_items, owners[listed & ~first]])
            self._later_sketches = np.concatenate([self._later_sketches, words[:, listed & ~first]], axis=1)

    def _link_neighbours(self) -> None:
        """Messages with no thread follow each other within their source."""
        talk = np.flatnonzero(self.labelled(self.kind, _CONVERSATIONAL) & (self.id > 0))
        thread = np.where(self.thread[talk] == hash(""), self.source[talk], self.thread[talk])
        order = np.lexsort((self.time[talk], thread))
        talk, thread = talk[order], thread[order]
        soon = (np.diff(self.time[talk]) < _PAUSE) | self.labelled(self.kind[talk[1:]], ["mail"])
        follows = (thread[1:] == thread[:-1]) & soon
        self.before, self.after = np.arange(len(self)), np.arange(len(self))
        self.before[talk[1:][follows]] = talk[:-1][follows]
        self.after[talk[:-1][follows]] = talk[1:][follows]
        self.turn, self.exchange = np.zeros(len(self), np.int32), np.zeros(len(self), np.int32)
        self.turn[talk] = np.arange(len(talk))
        self.exchange[talk] = np.cumsum(np.r_[True, ~follows])[: len(talk)]
        self.exchange[self.labelled(self.kind, ["mail"])] = 0
        self.exchange_size = np.bincount(self.exchange, minlength=1)
        self.exchange_size[0] = 0
