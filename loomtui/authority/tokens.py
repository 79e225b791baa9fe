"""The bearer tokens with which programs call the HTTP API."""

from collections.abc import Iterable

from loomtui.domain.guests import Scope, Token
from loomtui.store import tokens
from loomtui.store.store import Store


class Tokens:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def create(self, name: str, scopes: Iterable[Scope], *, mine: bool = False) -> str:
        """Returns the token, which is never seen again."""
        return await self._store.write(tokens.create, name, scopes, mine=mine)

    async def revoke(self, name: str) -> None:
        await self._store.write(tokens.revoke, name)

    async def find(self, secret: str) -> Token | None:
        """The token with this secret, if it is in force."""
        return await self._store.read(tokens.find, secret)

    async def every(self) -> list[Token]:
        return await self._store.read(tokens.every)
