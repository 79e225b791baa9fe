"""A copy in memory of what ranking needs to know of every item: about 110 bytes each, and no text.

Scanning this takes milliseconds, where scanning the encrypted file takes a second. It is used only on the store's
reading thread, and brought up to date at the start of each search.
"""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from loomtui.memory.recall.query import name_words
from loomtui.store import search, vectors
from loomtui.store.db import Db, Row

Rows = NDArray[np.intp]
Values = NDArray[np.float32]
Mask = NDArray[np.bool_]

_CONVERSATIONAL = ("message", "mail", "turn")
_PAUSE = 12 * 3600  # seconds of silence that end an exchange, other than by mail
_CHUNK = 5000
_ALL, _BEFORE_ALL = 2**62, -(2**62)
_AGREEMENT = 0.94  # the cosine between a normal vector and itself at two bits a dimension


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
        self.labels = Labels()  # of layers and kinds
        self.authors = Labels({"": 0})
        self.authors_by_word: dict[str, list[int]] = {}
        self._named_authors = 1
        self.id = np.empty(0, np.int64)
        self.time = np.empty(0, np.float64)
        self.length = self.source = self.layer = self.kind = self.author = np.empty(0, np.int32)
        self._thread = np.empty(0, np.int64)
        self.embedded: Mask = np.empty(0, np.bool_)
        self._sketches = np.empty((-(-self.space.dimensions // 64) if self.space else 0, 0), np.uint64)
        self.before = self.after = np.empty(0, np.intp)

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
        (began, after), held = loading, len(self)
        self._replace([], search.items_after(db, after, most))
        if len(self) > held:
            self._add_sketches(vectors.sketches_between(db, after + 1, int(self.id[-1])))
        if len(self) - held == most:
            self._loading = began, int(self.id[-1])
            return True
        self._finish(began)  # What changed between the steps is in the log.
        return False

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
        rows = np.searchsorted(self.id, wanted).clip(max=len(self) - 1)
        listed: Rows = rows[self.id[rows] == wanted]
        return listed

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
        """Good to about 0.05: a Hamming distance in which the query's larger dimensions count for more."""
        query = np.frombuffer(vector, np.int8).astype(np.float32)
        size = np.abs(query)
        large = size > size.mean() * 1.2
        heavy, light = size[large].sum() / max(large.sum(), 1), size[~large].mean()
        differing, differing_large = np.zeros(len(self), np.uint16), np.zeros(len(self), np.uint16)
        signs, masks = (_words(np.packbits(bits, bitorder="little")[None])[0] for bits in (query > 0, large))
        for sketch, sign, mask in zip(self._sketches, signs, masks, strict=True):
            unlike = sketch ^ sign
            differing += np.bitwise_count(unlike)
            differing_large += np.bitwise_count(unlike & mask)
        distance = np.float32(light) * differing + np.float32(heavy - light) * differing_large
        scale = max(float(np.linalg.norm(np.where(large, heavy, light))), 1) * (2 * len(query) / np.pi) ** 0.5
        cosines: Values = (size.sum() - 2 * distance) / np.float32(scale * _AGREEMENT)
        return cosines

    def _replace(self, changed: list[int], rows: Iterable[Row]) -> None:
        kept = np.flatnonzero(~self.mask_of(changed))
        old = (self.id, self.time, self.length, self.source, self.layer, self.kind, self.author, self._thread)
        parts: list[list[NDArray[Any]]] = [[column[kept]] for column in old]
        stream = iter(rows)
        while chunk := list(islice(stream, _CHUNK)):
            *numbers, layers, kinds, authors, threads = zip(*chunk, strict=True)
            coded = (map(self.labels.__getitem__, layers), map(self.labels.__getitem__, kinds))
            columns = (*numbers, *coded, map(self.authors.__getitem__, authors), map(hash, threads))
            for part, column in zip(parts, columns, strict=True):
                part.append(np.fromiter(column, part[0].dtype, len(chunk)))
        order = np.argsort(np.concatenate(parts[0]), kind="stable")
        self.id, self.time, self.length, self.source, self.layer, self.kind, self.author, self._thread = (
            np.concatenate(part)[order] for part in parts
        )
        added = len(order) - len(kept)
        self.embedded = np.pad(self.embedded[kept], (0, added))[order]
        self._sketches = np.pad(self._sketches.take(kept, axis=1), ((0, 0), (0, added))).take(order, axis=1)

    def _add_sketches(self, rows: Iterable[tuple[int, bytes]]) -> None:
        stream = iter(rows)
        while chunk := list(islice(stream, _CHUNK)):
            items, bits = zip(*chunk, strict=True)
            at = self.rows_of(items)
            listed = np.isin(items, self.id[at])
            self._sketches[:, at] = _words(np.frombuffer(b"".join(bits), np.uint8).reshape(len(chunk), -1))[listed].T
            self.embedded[at] = True

    def _link_neighbours(self) -> None:
        """Messages with no thread follow each other within their source."""
        talk = np.flatnonzero(self.labelled(self.kind, _CONVERSATIONAL) & (self.id > 0))
        thread = np.where(self._thread[talk] == hash(""), self.source[talk], self._thread[talk])
        order = np.lexsort((self.time[talk], thread))
        talk, thread = talk[order], thread[order]
        soon = (np.diff(self.time[talk]) < _PAUSE) | self.labelled(self.kind[talk[1:]], ["mail"])
        follows = (thread[1:] == thread[:-1]) & soon
        self.before, self.after = np.arange(len(self)), np.arange(len(self))
        self.before[talk[1:][follows]] = talk[:-1][follows]
        self.after[talk[:-1][follows]] = talk[1:][follows]


def _words(bits: NDArray[np.uint8]) -> NDArray[np.uint64]:
    """Rows of bytes as rows of machine words."""
    return np.pad(bits, ((0, 0), (0, -bits.shape[1] % 8))).view(np.uint64)
