"""`ctx.history`, `ctx.memory` and `ctx.tools`. Each call goes to the host, which checks it."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, cast

from loomtui.domain.claims import Claim
from loomtui.domain.conversations import ToolUse
from loomtui.domain.records import Hit, Record
from loomtui.strategy.host import Host
from loomtui.strategy.values import Message, ToolInfo


class History:
    """The messages before this turn, oldest first."""

    def __init__(self, host: Host, length: int) -> None:
        self._host = host
        self._length = length

    def __len__(self) -> int:
        return self._length

    def recent(self, count: int) -> list[Message]:
        """The last `count` messages."""
        return self.range(-count) if count > 0 else []

    def range(self, start: int = 0, stop: int | None = None) -> list[Message]:
        """The messages that `[start:stop]` would give."""
        start, stop, _ = slice(start, stop).indices(self._length)
        return cast(list[Message], self._host.ask("history", list[Message], start=start, stop=stop))

    def within(self, tokens: int) -> list[Message]:
        """As many of the last messages as fit in `tokens`."""
        return cast(list[Message], self._host.ask("history_within", list[Message], tokens=int(tokens)))


class Memory:
    def __init__(self, host: Host) -> None:
        self._host = host

    def search(
        self,
        query: str,
        k: int = 10,
        *,
        layer: str | Sequence[str] = (),
        as_of: datetime | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        author: str | None = None,
        source: str | None = None,
    ) -> list[Hit]:
        """At most `k` hits, best first. Layers: raw, summaries, interpretation, knowledge."""
        layers = [layer] if isinstance(layer, str) else list(layer)
        filters = {"layers": layers, "as_of": as_of, "since": since, "until": until, "author": author, "source": source}
        return cast(list[Hit], self._host.ask("search", list[Hit], query=query, k=k, filters=filters))

    def state(self, query: str = "", k: int = 30, *, kind: str | None = None) -> list[Claim]:
        """Claims that hold now, those that bear on `query` first. A disputed one comes with its rival."""
        return cast(list[Claim], self._host.ask("state", list[Claim], query=query, k=k, kind=kind))

    def read(self, id: str) -> Record | Claim:
        """The whole record or claim behind an id."""
        return cast(Record | Claim, self._host.ask("read", Claim if id.startswith("c") else Record, id=id))

    def ingest(self, text: str, *, title: str | None = None) -> None:
        """Store `text` as a record. It ranks as an inference, and nothing is extracted from it."""
        self._host.ask("ingest", None, text=text, title=title)

    def propose(
        self, text: str, *, kind: str = "note", about: str | None = None, sources: Sequence[str] = ()
    ) -> str | None:
        """Propose a claim that rests on the records in `sources`. Gives its id, or `None` if it was not stored.

        It ranks as an inference, so it never displaces the user's word or an outside source.
        """
        claim = self._host.ask("propose", str | None, text=text, kind=kind, about=about, sources=list(sources))
        return cast(str | None, claim)


class Tools:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.chosen: tuple[str, ...] = ("*",)

    def available(self) -> list[ToolInfo]:
        return cast(list[ToolInfo], self._host.ask("tools", list[ToolInfo]))

    def use(self, *names: str) -> None:
        """Offer the reply these tools only: names, or patterns such as `memory_*`. With none, it gets none."""
        if not all(isinstance(name, str) for name in names):
            raise TypeError('give each name as an argument: ctx.tools.use("memory_search", "fetch_page")')
        self.chosen = names

    def call(self, name: str, /, **arguments: Any) -> ToolUse:
        """Use a tool yourself. It passes the gate like any other call."""
        return cast(ToolUse, self._host.ask("call_tool", ToolUse, name=name, arguments=arguments))
