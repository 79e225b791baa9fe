"""API keys and passwords: from the environment, the keyring, or the encrypted store on a headless host."""

import os
import re

from loomtui.domain.errors import NotFound, Refused
from loomtui.settings import keyring
from loomtui.settings.settings import Settings
from loomtui.settings.waiting import in_thread
from loomtui.store import audit
from loomtui.store.db import Db
from loomtui.store.store import Store

# The value of a row whose secret is in the keyring. Knowing that saves waiting on a keyring that has nothing.
_IN_KEYRING = ""
# The keys that the store had before, which its older backups still need.
EARLIER_KEYS = "earlier store keys"


_NAMED = re.compile(r"\$\{([\w.-]+)\}")


class Secrets:
    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store
        self._used: set[str] = set()

    async def get(self, name: str) -> str | None:
        """The first use of each secret by a process is audited."""
        value, place = os.environ.get(name), "environment"
        if not value:
            value, place = await self._store.read(_stored, name), "store"
            if value == _IN_KEYRING:
                value, place = await in_thread(keyring.read, name), "keyring"
        if value and name not in self._used:
            self._used.add(name)
            await self._store.write(lambda db: audit.append(db, db.now, "secret.used", "host", name, {"from": place}))
        return value or None

    async def set(self, name: str, value: str) -> str:
        """Returns where it was put: "keyring" or "store"."""
        in_keyring = self._settings.paths.use_keyring and await in_thread(keyring.write, name, value)
        if not in_keyring and self._store.key.secret is None:
            raise Refused(f"No keyring answers and the store is not encrypted. Set {name} in the environment instead.")
        await self._store.write(_put, name, _IN_KEYRING if in_keyring else value)
        return "keyring" if in_keyring else "store"

    async def remove(self, name: str) -> bool:
        if await self._store.read(_stored, name) == _IN_KEYRING:
            await in_thread(keyring.delete, name)
        return bool(await self._store.write(lambda db: db.run("DELETE FROM secrets WHERE name = ?", name)))

    async def places(self) -> dict[str, str]:
        """Where each saved secret is, by name."""
        rows = await self._store.read(lambda db: db.rows("SELECT name, value = ? FROM secrets", _IN_KEYRING))
        rows = [row for row in rows if row[0] != EARLIER_KEYS]
        return {name: "keyring" if in_keyring else "store" for name, in_keyring in rows}

    async def fill(self, template: str) -> tuple[str, list[str]]:
        """The text with each `${NAME}` replaced by the secret of that name, and the secrets that went into it."""
        values = {}
        for name in _NAMED.findall(template):
            if not (value := await self.get(name)):
                raise NotFound(f"The secret {name} is not set. Run `loomtui secret set {name}`.")
            values[name] = value
        return _NAMED.sub(lambda found: values[found[1]], template), list(values.values())


def _stored(db: Db, name: str) -> str | None:
    value: str | None = db.value("SELECT value FROM secrets WHERE name = ?", name)
    return value


def _put(db: Db, name: str, value: str) -> None:
    db.run("INSERT OR REPLACE INTO secrets VALUES (?, ?)", name, value)
    audit.append(db, db.now, "secret.saved", "user", name)
