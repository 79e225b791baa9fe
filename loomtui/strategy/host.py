"""What the SDK needs from the process that runs it."""

from typing import Any, Protocol


class HostError(Exception):
    """The host refused a `ctx` call or could not carry it out. The message says why."""


class Host(Protocol):
    def ask(self, name: str, returns: Any, /, **arguments: Any) -> Any:
        """Call the host's service `name` and give back its answer as a `returns`."""

    def log(self, text: str) -> None: ...
