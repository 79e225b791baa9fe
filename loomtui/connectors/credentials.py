"""Where a connector's password or token comes from. None is ever written to the config."""

import asyncio
import os
import re
import signal
from contextlib import suppress

from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line
from loomtui.store.secrets import Secrets

_COMMAND_SECONDS = 60


def secret_name(connector: str) -> str:
    return f"CONNECTOR_{re.sub(r'[^A-Z0-9]', '_', connector.upper())}"


class Credentials:
    def __init__(self, connector: str, secrets: Secrets, unsaved: str | None = None) -> None:
        self.secrets = secrets
        self._name = secret_name(connector)
        self._unsaved = unsaved  # typed during set-up, and stored only once the test has passed
        self._revealed: set[str] = set()

    async def find(self, command: str | None = None) -> str | None:
        """What `command` prints, run anew each time since tokens expire; without one, the stored secret."""
        secret = await _output_of(command) if command else self._unsaved or await self.secrets.get(self._name)
        if secret:
            self._revealed.add(secret)
        return secret

    async def get(self, command: str | None = None) -> str:
        if secret := await self.find(command):
            return secret
        raise LoomError(f"No password or token is stored. Run `loomtui secret set {self._name}`.")

    def hide(self, text: str) -> str:
        """A server may echo a secret in its error."""
        for secret in self._revealed:
            text = re.sub(rf"(?<![^\W_]){re.escape(secret)}(?![^\W_])", "[secret]", text)
        return text


async def _output_of(command: str) -> str:
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_shell(
        command, stdin=asyncio.subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
    )
    try:
        output, errors = await asyncio.wait_for(process.communicate(), _COMMAND_SECONDS)
    except TimeoutError:
        raise LoomError(f"The password or token command did not finish in {_COMMAND_SECONDS} seconds.") from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
    # `pass` prints the secret on the first line and notes after it.
    secret = output.decode(errors="replace").partition("\n")[0].rstrip("\r")
    if process.returncode or not secret:
        cause = one_line(errors.decode(errors="replace")) or "it printed nothing"
        raise LoomError(f"The password or token command failed (status {process.returncode}): {cause}")
    return secret
