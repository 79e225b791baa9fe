"""Finds the store's key.

`loom.key` has one line that holds the key or says where it is:

    <64 hex digits>                   the key itself
    keyring <account>                 it is in the system keyring
    passphrase <salt> <wrapped key>   it is wrapped under a passphrase (scrypt, AES key wrap)

During a key change it has two, the old and the new, so that the store opens wherever the change stops.
"""

import hashlib
import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from loomtui.domain.errors import BadInput
from loomtui.settings import keyring
from loomtui.settings.paths import Paths, write_private
from loomtui.settings.settings import Settings
from loomtui.store import file
from loomtui.store.errors import RESTORE, KeyProblem, StoreError

Prompt = Callable[[str], str]
_WAY_IN = "With the recovery key, `loomtui key recover` gets you back in."


class Place(StrEnum):
    KEYRING = "keyring"
    FILE = "file"
    PASSPHRASE = "passphrase"
    NONE = "none"
    RECOVERY = "recovery"  # given in LOOMTUI_RECOVERY_KEY, for this run only


@dataclass(frozen=True, slots=True, repr=False)
class Key:
    secret: bytes | None
    place: Place

    def whereabouts(self, paths: Paths) -> str:
        return {
            Place.KEYRING: "The store is encrypted; its key is in the system keyring.",
            Place.FILE: f"The store is encrypted; its key is in the private file {key_file(paths)}.",
            Place.PASSPHRASE: "The store is encrypted; its key is locked by your passphrase.",
            Place.NONE: "The store is not encrypted.",
            Place.RECOVERY: "The store is encrypted, and was opened with the recovery key.",
        }[self.place]


def key_file(paths: Paths) -> Path:
    return paths.store.with_suffix(".key")


def find_key(settings: Settings, prompt: Prompt | None = None) -> Key:
    """The key that opens the store. Makes one only if there is neither a store nor a key."""
    paths = settings.paths
    new = file.is_new(paths.store)
    if new and not key_file(paths).exists():
        return _create(paths)
    if not new and file.is_empty(paths.store):
        raise StoreError(f"The store {paths.store} is damaged: it is empty. {RESTORE} To start afresh, delete it.")
    if not new and file.is_plain(paths.store):
        return Key(None, Place.NONE)
    if not new and (typed := os.environ.get("LOOMTUI_RECOVERY_KEY")):
        if not file.opens(paths.store, secret := parse_recovery_key(typed)):
            raise KeyProblem(f"LOOMTUI_RECOVERY_KEY does not open {paths.store}.")
        return Key(secret, Place.RECOVERY)

    problem = KeyProblem(
        f"The key in {key_file(paths)} does not open {paths.store}: it is the wrong key, or the store is damaged. "
        f"Nothing was changed. {_WAY_IN} If it is damaged, {RESTORE}"
    )
    for line in read_lines(paths):
        try:
            key = unlock(line, settings, prompt)
        except KeyProblem as error:
            problem = error
            continue
        if new or file.opens(paths.store, key.secret):
            return key
    raise problem


def read_lines(paths: Paths) -> list[str]:
    try:
        return key_file(paths).read_text("utf-8-sig", errors="replace").strip().splitlines()[:8]
    except OSError as error:
        raise KeyProblem(
            f"Cannot read the store's key, {key_file(paths)}: {error.strerror}. The store is untouched. "
            f"Put that file back. {_WAY_IN} If encryption was off, the store is damaged, and {RESTORE}"
        ) from error


def write_lines(paths: Paths, lines: list[str]) -> None:
    write_private(key_file(paths), "".join(f"{line}\n" for line in lines))


def _create(paths: Paths) -> Key:
    secret = os.urandom(32)
    line = keyring_line(secret) if paths.use_keyring else None
    write_lines(paths, [line or secret.hex()])
    return Key(secret, Place.KEYRING if line else Place.FILE)


def keyring_line(secret: bytes) -> str | None:
    """Puts the key in the keyring, if one answers and keeps it."""
    account = f"store-key-{os.urandom(6).hex()}"
    return f"keyring {account}" if keyring.write(account, secret.hex()) else None


def passphrase_line(secret: bytes, passphrase: str) -> str:
    from cryptography.hazmat.primitives.keywrap import aes_key_wrap

    salt = os.urandom(16)
    return f"passphrase {salt.hex()} {aes_key_wrap(_stretched(passphrase, salt), secret).hex()}"


def unlock(line: str, settings: Settings, prompt: Prompt | None) -> Key:
    try:
        match line.split():
            case ["keyring", account]:
                if found := keyring.read(account):
                    return Key(bytes.fromhex(found), Place.KEYRING)
                raise KeyProblem(
                    "The store's key is in the system keyring, which is locked, out of reach (as is usual over SSH) "
                    f"or has lost it. Unlock the keyring, or run `loomtui key move file` at the desktop. {_WAY_IN}"
                )
            case ["passphrase", salt, wrapped]:
                secret = _unwrapped(_passphrase(settings, prompt), bytes.fromhex(salt), bytes.fromhex(wrapped))
                return Key(secret, Place.PASSPHRASE)
            case _:
                return Key(parse_recovery_key(line), Place.FILE)
    except (ValueError, BadInput):
        raise KeyProblem(f"{key_file(settings.paths)} does not hold a key. Nothing was changed. {_WAY_IN}") from None


def run_key_command(command: str) -> str:
    done = subprocess.run(command, shell=True, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        raise KeyProblem(f"`key_command` failed with status {done.returncode}, so there is no passphrase.")
    return done.stdout.partition("\n")[0]


def _passphrase(settings: Settings, prompt: Prompt | None) -> str:
    if command := settings.config.store.key_command:
        return run_key_command(command)
    if prompt is None:
        raise KeyProblem("The store needs its passphrase. Run this in a terminal, or set `key_command` under [store].")
    return prompt("Passphrase")


def _unwrapped(passphrase: str, salt: bytes, wrapped: bytes) -> bytes:
    from cryptography.hazmat.primitives.keywrap import InvalidUnwrap, aes_key_unwrap

    try:
        return aes_key_unwrap(_stretched(passphrase, salt), wrapped)
    except InvalidUnwrap:
        raise KeyProblem(f"That is not the store's passphrase. {_WAY_IN}") from None


def _stretched(passphrase: str, salt: bytes) -> bytes:
    return hashlib.scrypt(passphrase.encode(), salt=salt, n=2**16, r=8, p=1, maxmem=2**27, dklen=32)


def recovery_key(secret: bytes) -> str:
    return secret.hex("-", 4)


def parse_recovery_key(typed: str) -> bytes:
    digits = re.sub(r"[\s-]", "", typed)
    if not re.fullmatch(r"[0-9a-fA-F]{64}", digits):
        raise BadInput("A recovery key is 64 digits and letters a to f, as `loomtui key show` printed it.")
    return bytes.fromhex(digits)
