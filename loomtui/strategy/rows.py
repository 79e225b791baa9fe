"""`ctx.read`: every operation that only reads, under its own name."""

from collections.abc import Callable
from functools import partial
from typing import Any

import msgspec

from loomtui.domain.claims import Claim
from loomtui.domain.context import WorkingContext
from loomtui.domain.records import Hit, Record
from loomtui.strategy.host import Host

# A result of one of these types arrives as that type. Any other arrives as a `Row`.
TYPED = {kind.__name__: kind for kind in (Claim, Hit, Record, WorkingContext)}


class Row(dict[str, Any]):
    """One item of a listing, with the fields that `--json` prints. `row.text` and `row["text"]` are the same."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"this row has no field {name!r}; it has: {', '.join(self)}")
        return self[name]


class Reading:
    """`ctx.read.tasks_list()` and `ctx.read("tasks_list")` are the same. The host knows which names there are."""

    def __init__(self, host: Host) -> None:
        self._host = host

    def __call__(self, name: str, /, **arguments: Any) -> Any:
        kind, result = self._host.ask("operation", tuple[str, Any], name=name, arguments=arguments)
        if kind not in TYPED:
            return _as_rows(result)
        if isinstance(result, list):
            return [msgspec.convert(item, TYPED[kind]) for item in result]
        return msgspec.convert(result, TYPED[kind])

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name.startswith("_"):
            raise AttributeError(name)
        return partial(self, name)


def _as_rows(value: Any) -> Any:
    if isinstance(value, list):
        return [_as_rows(item) for item in value]
    if isinstance(value, dict):
        return Row({key: _as_rows(item) for key, item in value.items()})
    return value
