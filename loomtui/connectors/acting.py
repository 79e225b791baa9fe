"""Holds any connector to the `Actor` contract: an error means "not done", is plain, and has no secret in it."""

from collections.abc import Awaitable
from dataclasses import dataclass
from typing import Any, TypeVar

from loomtui.clients.failures import explain
from loomtui.connectors.protocol import Connector, Unanswered
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.domain.errors import LoomError, Refused
from loomtui.domain.text import one_line

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Acting:
    connector: Connector[Any]

    async def act(self, action: Action, key: str) -> Receipt:
        if action.kind not in self.connector.actions:
            raise Refused(f"The connector {self.connector.name} is not set up for {action.kind}.")
        try:
            return await use(self.connector, self.connector.act(action, key))
        except Unanswered as error:
            return Receipt(Outcome.UNVERIFIED, str(error), recovery="See whether it happened before you try again.")

    async def verify(self, action: Action, key: str) -> Receipt:
        try:
            return await use(self.connector, self.connector.verify(action, key))
        except LoomError as error:
            return Receipt(Outcome.UNVERIFIED, f"The result could not be read back. {error}")


async def use(connector: Connector[Any], call: Awaitable[T]) -> T:
    try:
        return await call
    except Exception as error:
        raise (Unanswered if isinstance(error, Unanswered) else LoomError)(failure(connector, error)) from None
    finally:
        await connector.close()


def failure(connector: Connector[Any], error: Exception) -> str:
    said = str(error) if isinstance(error, LoomError) else f"{type(error).__name__}: {explain(error)}."
    if isinstance(error, TimeoutError):
        said = "The source did not answer in time."
    return one_line(connector.credentials.hide(said), 600)
