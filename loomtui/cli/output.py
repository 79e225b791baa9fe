"""Results go to stdout, all else to stderr, and nothing that a terminal would obey goes to either."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime, tzinfo

from loomtui.domain.plain import plain
from loomtui.domain.progress import Progress
from loomtui.domain.text import inert, one_line


class Output:
    def __init__(self, as_json: bool) -> None:
        self.json = as_json
        self.zone: tzinfo = UTC
        self.failed = False  # set it for exit status 1 after a result that is only partly good
        self._printed = False
        self._progress_shown = False
        self._last_progress = time.monotonic()

    def result(self, value: object, text: str | Callable[[], str]) -> None:
        """`value` under `--json`, otherwise `text`."""
        if self.json:
            # ASCII only, so that control and direction characters arrive as escapes.
            self.write(json.dumps(plain(value, self.zone)) + "\n")
        elif shown := text if isinstance(text, str) else text():
            self.write(shown + "\n")

    def write(self, text: str) -> None:
        """Part of a result, as when a reply streams."""
        self._clear_progress()
        self._printed = True
        encoding = sys.stdout.encoding or "utf-8"
        sys.stdout.write(inert(text).encode(encoding, "replace").decode(encoding))
        sys.stdout.flush()

    def note(self, text: str) -> None:
        self._clear_progress()
        print(inert(text, 4000), file=sys.stderr, flush=True)

    def error(self, text: str) -> None:
        self.note(f"loomtui: {text}")
        try:
            if self.json and not self._printed:
                self.result({"error": text}, "")
            sys.stdout.flush()
        except OSError:
            self.abandon()

    def abandon(self) -> None:
        """Give up on a stdout that takes no more, or Python complains again on exit."""
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def progress(self, progress: Progress) -> None:
        """One line that rewrites itself on a terminal. Elsewhere, announcements and a line every few seconds."""
        live = sys.stderr.isatty()
        announcement = not progress.done and not progress.total
        if not announcement and time.monotonic() - self._last_progress < (0.1 if live else 5):
            return
        self._last_progress = time.monotonic()
        if live and not announcement:
            print(f"\r\x1b[K{one_line(str(progress), 78)}", end="", file=sys.stderr, flush=True)
            self._progress_shown = True
        else:
            self.note(str(progress))

    def _clear_progress(self) -> None:
        if self._progress_shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
            self._progress_shown = False

    def date(self, when: datetime | None) -> str:
        return f"{when.astimezone(self.zone):%Y-%m-%d}" if when else ""


def table(rows: Iterable[Sequence[object]], empty: str = "") -> str:
    """Aligned columns, one line a row. `empty` says what to do when there are none."""
    cells = [[one_line("" if cell is None else str(cell), 300) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = ("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width) for row in cells)
    return "\n".join(line.rstrip() for line in lines) or empty
