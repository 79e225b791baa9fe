"""The system keyring, which may be absent, may drop writes, or may be locked and never answer."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import wait
from types import ModuleType

from loomtui.settings.waiting import SPEAK_AFTER, announced, start_thread

_SERVICE = "loomtui"
_PATIENCE = 4.0  # seconds, where no dialog can appear
_DIALOG_PATIENCE = 120.0  # enough to find the dialog and type a password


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

    answer = start_thread(question, keyring)
    patience = _DIALOG_PATIENCE if _has_desktop() else _PATIENCE
    if wait([answer], min(SPEAK_AFTER, patience)).not_done and patience > SPEAK_AFTER:
        with announced("Waiting for the system keyring. If it has opened a dialog, answer that."):
            wait([answer], patience - SPEAK_AFTER)
    # Each backend raises errors of its own, and all mean "not here".
    return answer.result() if answer.done() and not answer.exception() else None


def _has_desktop() -> bool:
    """Whether the keyring can ask the user. Over SSH, macOS refuses at once and so needs no exception."""
    return sys.platform == "darwin" or bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))
