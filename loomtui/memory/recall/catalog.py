"""A copy in memory of what ranking needs to know of every item: about 110 bytes each, and no text.

Scanning this takes milliseconds, where scanning the encrypted file takes a second. It is used only on the store's
reading thread, and brought up to date at the start of each search.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from loomtui.memory.recall.query import words_of
from loomtui.store import search, vectors
from loomtui.store.db import Db, Row

Rows = NDArray[np.intp]
Values = NDArray[np.float32]
Mask = NDArray[np.bool_]

_CONVERSATIONAL = ("message", "mail", "turn")
_PAUSE = 12 * 3600  # seconds of silence that end an exchange, other than by mail
_CHUNK = 5000
_BITS_OF_BYTE = np.unpackbits(np.arange(256, dtype=np.uint8)[:, None], axis=1, bitorder="little") * np.float32(2) - 1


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
        self._clear()

    def _clear(self) -> None:
        self.labels = Labels()  # of layers and kinds
        self.authors = Labels({"": 0})
        self.authors_by_word: dict[str, list[int]] = {}
        self._named_authors = 1
        self.id = np.empty(0, np.int64)
        self.time = np.empty(0, np.float64)
        self.source = self.layer = self.kind = self.author = np.empty(0, np.int32)
        self._thread = np.empty(0, np.int64)
        self.embedded: Mask = np.empty(0, np.bool_)
        self._sketches = np.empty((-(-self.space.dimensions // 8) if self.space else 0, 0), np.uint8)
        self.before = self.after = np.empty(0, np.intp)

    def __len__(self) -> int:
        return len(self.id)

    def refresh(self, db: Db) -> None:
        latest, space = search.last_change(db), vectors.space(db)
        if (latest, space) == (self._seen, self.space):
            return
        changed = None if self._seen is None or space != self.space else search.changed_since(db, self._seen)
        self._seen, self.space = None, space
        if changed is None:
            self._clear()
        self._replace(changed or [], search.items(db, changed))
        self._add_sketches(vectors.sketches(db, changed))
        self._link_neighbours()
        for author, number in islice(self.authors.items(), self._named_authors, None):
            for word in words_of(author.partition("@")[0])[:4]:
                self.authors_by_word.setdefault(word, []).append(number)
        self._named_authors = len(self.authors)
        self._seen = latest

    def rows_of(self, items: Sequence[int]) -> Rows:
        """Leaves out what is not listed."""
        wanted = np.array(items, np.int64)
        if not len(self):
            return np.empty(0, np.intp)
        rows = np.searchsorted(self.id, wanted).clip(max=len(self) - 1)
        return rows[self.id[rows] == wanted]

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

    def rough_cosines(self, vector: bytes) -> Values:
        """The query's full vector against each item's signs, good to about 0.04."""
        query = np.frombuffer(vector, np.int8).astype(np.float32)
        query /= max(float(np.linalg.norm(query)), 1) * np.sqrt(2 * len(query) / np.pi)
        total = np.zeros(len(self), np.float32)
        for sums, sketch_bytes in zip(query.reshape(-1, 8) @ _BITS_OF_BYTE.T, self._sketches, strict=True):
            total += sums.take(sketch_bytes)
        return total

    def _replace(self, changed: list[int], rows: Iterable[Row]) -> None:
        kept = np.flatnonzero(~self.mask_of(changed))
        old = (self.id, self.time, self.source, self.layer, self.kind, self.author, self._thread)
        parts = [[column[kept]] for column in old]
        stream = iter(rows)
        while chunk := list(islice(stream, _CHUNK)):
            ids, times, sources, layers, kinds, authors, threads = zip(*chunk, strict=True)
            coded = (map(self.labels.__getitem__, layers), map(self.labels.__getitem__, kinds))
            columns = (ids, times, sources, *coded, map(self.authors.__getitem__, authors), map(hash, threads))
            for part, column in zip(parts, columns, strict=True):
                part.append(np.fromiter(column, part[0].dtype, len(chunk)))
        order = np.argsort(np.concatenate(parts[0]), kind="stable")
        self.id, self.time, self.source, self.layer, self.kind, self.author, self._thread = (
            np.concatenate(part)[order] for part in parts
        )
        added = len(order) - len(kept)
        self.embedded = np.pad(self.embedded[kept], (0, added))[order]
        self._sketches = np.pad(self._sketches.take(kept, axis=1), ((0, 0), (0, added))).take(order, axis=1)

    def _add_sketches(self, rows: Iterable[tuple[int, bytes]]) -> None:
        stream = iter(rows)
        while chunk := list(islice(stream, _CHUNK)):
            items, bits = zip(*chunk, strict=True)
            listed, at = np.isin(items, self.id), self.rows_of(items)
            self._sketches[:, at] = np.frombuffer(b"".join(bits), np.uint8).reshape(len(chunk), -1)[listed].T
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
