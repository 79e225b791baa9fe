"""Changes that need the store to themselves: its key, a restore and an import.

Each builds a whole new file beside the store, checks it, and swaps it in with one rename.
"""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from loomtui.domain.errors import BadInput, Refused
from loomtui.settings import keyring
from loomtui.settings.paths import make_private_folder, replace_durably
from loomtui.settings.settings import Settings
from loomtui.store import audit, backups, file, keys, transfer
from loomtui.store.db import Db
from loomtui.store.errors import KeyProblem, StoreError, plain_errors
from loomtui.store.keys import Key, Place, Prompt
from loomtui.store.migrate import migrate
from loomtui.store.readying import make_ready
from loomtui.store.secrets import EARLIER_KEYS


class Custody:
    """`prompt` asks for the passphrase in force, and `new_passphrase` for one that is to be set."""

    def __init__(self, settings: Settings, prompt: Prompt | None, new_passphrase: Callable[[], str]) -> None:
        self._settings = settings
        self._paths = settings.paths
        self._prompt = prompt
        self._new_passphrase = new_passphrase

    def move(self, place: Place) -> Key:
        """Keep the same key somewhere else. On a store that is not encrypted, this turns encryption on."""
        with self._alone() as key:
            return self._change(key, Key(key.secret or os.urandom(32), place), "key.moved")

    def rotate(self) -> Key:
        with self._alone() as key:
            if key.secret is None:
                raise Refused("The store is not encrypted. `loomtui key move file` turns encryption on.")
            place = Place.FILE if key.place is Place.RECOVERY else key.place
            return self._change(key, Key(os.urandom(32), place), "key.rotated")

    def turn_off(self) -> Key:
        with self._alone() as key:
            with self._opened(self._paths.store, key) as db:
                exposed = db.column("SELECT name FROM secrets WHERE value != '' AND name != ?", EARLIER_KEYS)
            if exposed:
                raise Refused(f"The store holds {', '.join(exposed)}. First `loomtui secret remove` each of them.")
            return self._change(key, Key(None, Place.NONE), "key.removed")

    def recover(self, recovery_key: str, place: Place) -> Key:
        """Set the key up afresh, when its keyring, file or passphrase is out of reach."""
        secret, store = keys.parse_recovery_key(recovery_key), self._paths.store
        with self._locked():
            if file.is_empty(store) or not file.opens(store, secret):
                raise KeyProblem(f"That recovery key does not open {store}. Nothing was changed.")
            make_ready(self._settings, key := Key(secret, Place.RECOVERY))
            return self._change(key, Key(secret, place), "key.recovered")

    def restore(self, backup: Path, recovery_key: str | None = None) -> Path | None:
        """Returns where the store that it replaces was put. That one may be damaged, or missing."""
        backup = backup.expanduser().resolve()
        if not backup.is_file() or file.is_empty(backup) or backup == self._paths.store.resolve():
            raise BadInput(f"{backup} is not a backup.")
        with self._locked():
            key = self._key_despite_damage(backup, recovery_key)
            earlier = self._earlier_keys(key)
            given = [keys.parse_recovery_key(recovery_key)] if recovery_key else []
            fitting = [secret for secret in (*given, key.secret, *earlier, None) if file.opens(backup, secret)]
            if not fitting:
                raise KeyProblem(f"No key of this store opens {backup}. If it is a backup, add --recovery-key.")
            with backups.building(self._paths.store) as partial:
                with closing(file.connect(backup, fitting[0])) as connection:
                    backups.copy_into(connection, partial, key.secret)
                with self._opened(partial, key) as db:
                    _keep_keys(db, earlier)
                    audit.append(db, db.now, "store.restored", "user")
                return self._replace_store(partial, key, "before-restore")

    def load(self, export: Path, *, replace: bool) -> dict[str, int]:
        """Make the store what an export describes. Returns how many rows each table got."""
        with self._alone() as key, backups.building(self._paths.store) as partial:
            with self._opened(self._paths.store, key) as db:
                in_use = db.value("SELECT EXISTS (SELECT 1 FROM records) OR EXISTS (SELECT 1 FROM claims)")
                secrets = db.rows("SELECT name, value FROM secrets")
            if in_use and not replace:
                raise Refused("This store is not empty. Add --replace to set it aside as a backup and import instead.")
            with closing(file.connect(partial, key.secret)) as connection:
                counts = transfer.load(Db(connection, self._settings.clock), export)
                connection.executemany("INSERT INTO secrets VALUES (?, ?)", secrets)
                file.fold_log(connection)
            self._replace_store(partial, key, "before-import" if in_use else None)
            return counts

    @contextmanager
    def _locked(self) -> Iterator[None]:
        make_private_folder(self._paths.data)
        with file.in_use(self._paths.store, alone=True), plain_errors(self._paths.store):
            yield

    @contextmanager
    def _alone(self) -> Iterator[Key]:
        with self._locked():
            make_ready(self._settings, key := keys.find_key(self._settings, self._prompt))
            yield key

    @contextmanager
    def _opened(self, path: Path, key: Key) -> Iterator[Db]:
        """One transaction on a file in this release's format. Afterwards its log is empty."""
        with closing(file.connect(path, key.secret)) as connection:
            migrate(connection, lambda: None)  # Only a backup can be old by now, and this is a copy of it.
            connection.execute("BEGIN IMMEDIATE")
            yield Db(connection, self._settings.clock)
            connection.commit()
            file.fold_log(connection)

    def _change(self, old: Key, new: Key, event: str) -> Key:
        before = keys.read_lines(self._paths) if old.secret and keys.key_file(self._paths).exists() else []
        lines = self._lines_for(new)
        with self._opened(self._paths.store, old) as db:
            audit.append(db, db.now, event, "user", None, {"place": new.place})
            if old.secret and old.secret != new.secret:
                _keep_keys(db, [old.secret])
        if new.secret != old.secret:
            with backups.building(self._paths.store) as partial:
                with closing(file.connect(self._paths.store, old.secret)) as connection:
                    backups.copy_into(connection, partial, new.secret)
                backups.verify(partial, new.secret)
                # Both keys are on record while either file might be the store.
                keys.write_lines(self._paths, [*lines, *before])
                replace_durably(partial, self._paths.store)
        if lines:
            keys.write_lines(self._paths, lines)
        else:
            keys.key_file(self._paths).unlink(missing_ok=True)
        for line in before:
            if line.startswith("keyring ") and old.place is not Place.RECOVERY:
                keyring.delete(line.split()[1])
        return new

    def _lines_for(self, key: Key) -> list[str]:
        if key.secret is None:
            return []
        if key.place is Place.PASSPHRASE:
            if not (passphrase := self._new_passphrase()):
                raise BadInput("The passphrase is empty. Nothing was changed.")
            return [keys.passphrase_line(key.secret, passphrase)]
        if key.place is Place.KEYRING:
            if not self._paths.use_keyring:
                raise Refused("With LOOMTUI_HOME set, the system keyring is not used. Nothing was changed.")
            if not (line := keys.keyring_line(key.secret)):
                raise KeyProblem("No keyring answers here. Nothing was changed.")
            return [line]
        return [key.secret.hex()]

    def _key_despite_damage(self, backup: Path, recovery_key: str | None) -> Key:
        """A store whose first page is damaged opens with no key, so the key on record is taken on trust."""
        try:
            with plain_errors(self._paths.store):
                return keys.find_key(self._settings, self._prompt)
        except StoreError:
            if keys.key_file(self._paths).exists() and (lines := keys.read_lines(self._paths)):
                return keys.unlock(lines[0], self._settings, self._prompt)
            if not recovery_key:
                if file.is_plain(backup):
                    return Key(None, Place.NONE)
                raise
        keys.write_lines(self._paths, [(secret := keys.parse_recovery_key(recovery_key)).hex()])
        return Key(secret, Place.FILE)

    def _earlier_keys(self, key: Key) -> list[bytes]:
        store = self._paths.store
        with suppress(StoreError), plain_errors(store):
            if not file.is_empty(store):
                with closing(file.connect(store, key.secret)) as connection:
                    return _kept_keys(Db(connection, self._settings.clock))
        return []

    def _replace_store(self, partial: Path, key: Key, label: str | None) -> Path | None:
        backups.verify(partial, key.secret)
        store, aside = self._paths.store, None
        if label and not file.is_empty(store):
            aside = backups.dated_path(self._paths, self._settings.clock.now(), label)
            backups.set_aside(store, aside)
        for suffix in ("-wal", "-shm"):
            store.with_name(store.name + suffix).unlink(missing_ok=True)
        replace_durably(partial, store)
        return aside


def _kept_keys(db: Db) -> list[bytes]:
    return list(map(bytes.fromhex, (db.value("SELECT value FROM secrets WHERE name = ?", EARLIER_KEYS) or "").split()))


def _keep_keys(db: Db, more: list[bytes]) -> None:
    if kept := " ".join(secret.hex() for secret in dict.fromkeys([*more, *_kept_keys(db)])):
        db.run("INSERT OR REPLACE INTO secrets VALUES (?, ?)", EARLIER_KEYS, kept)
