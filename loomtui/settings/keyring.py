"""The system keyring, which may be absent, may drop writes, or may be locked and never answer."""

import threading
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType

_SERVICE = "loomtui"
_PATIENCE = 4.0


def read(account: str) -> str | None:
    return _ask(lambda keyring: keyring.get_password(_SERVICE, account))


def write(account: str, secret: str) -> bool:
    """Whether the keyring really holds the secret now."""

    def write_and_read_back(keyring: ModuleType) -> str | None:
        keyring.set_password(_SERVICE, account, secret)
        found: str | None = keyring.get_password(_SERVICE, account)
        return found

    return _ask(write_and_read_back) == secret


def delete(account: str) -> None:
    _ask(lambda keyring: keyring.delete_password(_SERVICE, account))


def _ask(question: Callable[[ModuleType], str | None]) -> str | None:
    import keyring

    answers: list[str | None] = []

    def ask() -> None:
        with suppress(Exception):  # Each backend raises errors of its own, and all mean "not here".
            answers.append(question(keyring))

    # A daemon thread, because a locked keyring must not hold up exit either.
    thread = threading.Thread(target=ask, daemon=True)
    thread.start()
    thread.join(_PATIENCE)
    return answers[0] if answers else None
