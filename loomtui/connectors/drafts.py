"""Where a reply goes when there is no mail connector: a file that any mail program can open and send."""

import asyncio
from pathlib import Path

from loomtui.connectors.mail.compose import compose
from loomtui.connectors.protocol import file_name, message_id, token
from loomtui.domain.actions import Action, Outcome, Receipt
from loomtui.settings.paths import write_private
from loomtui.settings.settings import Settings


class DraftFolder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    async def act(self, action: Action, key: str) -> Receipt:
        mail = compose(action, key, self._settings.config.me.name, self._sender, self._settings.clock.now())
        mail["X-Unsent"] = "1"  # Mail programs then open it for editing.
        await asyncio.to_thread(write_private, self._path(action, key), mail.as_bytes())
        return await self.verify(action, key)

    async def verify(self, action: Action, key: str) -> Receipt:
        path = self._path(action, key)
        try:
            saved = message_id(key, self._sender).encode() in await asyncio.to_thread(path.read_bytes)
        except OSError:
            saved = False
        if not saved:
            return Receipt(Outcome.FAILED, f"The draft is not at {path}.", recovery="Approve it again.")
        return Receipt(
            Outcome.VERIFIED,
            f"Saved a draft as {path}. It was not sent.",
            recovery="Open it in your mail program to send it, or add a mail connector.",
            reference=str(path),
        )

    @property
    def _sender(self) -> str:
        return next(iter(self._settings.config.me.addresses), "")

    def _path(self, action: Action, key: str) -> Path:
        name = file_name(str(action.payload.get("subject") or "")).replace(" ", "-")
        return self._settings.paths.drafts / f"{name}-{token(key)[:8]}.eml"
