"""A temporary store with the user's strategies, and none of their memory, connectors, servers or models."""

import tempfile
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from datetime import timedelta
from email.utils import parseaddr
from pathlib import Path
from typing import Any, cast

from loomtui.chat.speakers import Speakers
from loomtui.domain.claims import Statement
from loomtui.domain.records import Entry, Layer, Mail, Voice
from loomtui.loom import Loom
from loomtui.settings.paths import Paths
from loomtui.settings.settings import Settings
from loomtui.trials.cases import FixtureClaim, FixtureMail
from loomtui.trials.scripted import ScriptedSpeakers

ME = "me@example.com"


@asynccontextmanager
async def fixture(
    real: Settings, name: str, speakers: ScriptedSpeakers, options: dict[str, Any]
) -> AsyncIterator[Loom]:
    """`name` runs on its ticks, with `options`."""
    with tempfile.TemporaryDirectory(prefix="loomtui-trial-") as home:
        settings, sandbox = Settings(_Borrowing(Path(home), real.paths.strategies)), real.config.sandbox
        config: dict[str, Any] = {
            "me": {"name": real.config.me.name or "Me", "addresses": [ME], "timezone": "UTC"},
            "embedding": {"name": "none"},
            "memory": {"kinds": list(real.config.memory.kinds)},
            "sandbox": {"seconds": sandbox.seconds, "memory_mb": sandbox.memory_mb, "model_calls": sandbox.model_calls},
            "loop": {"strategies": [name], "options": {name.partition("@")[0]: options}},
            "models": {table: {"name": "scripted"} for table in speakers.tables},
        }
        settings.update(config)
        async with Loom.open(settings) as loom:
            loom.speakers = cast(Speakers, speakers)
            yield loom


class _Borrowing(Paths):
    """A home of its own, but for the strategies. So an error names the file that the user edits."""

    _strategies: Path

    def __init__(self, home: Path, strategies: Path) -> None:
        super().__init__(home, home, use_keyring=False)
        object.__setattr__(self, "_strategies", strategies)

    @property
    def strategies(self) -> Path:
        return self._strategies


async def fill(loom: Loom, claims: Sequence[FixtureClaim], notes: Sequence[str], mails: Sequence[FixtureMail]) -> None:
    """Claims get the ids c1, c2 and so on, and mails r1, r2 and so on, in the order given."""
    now = loom.settings.clock.now()
    entries = []
    for number, mail in enumerate(mails, 1):
        name, address = parseaddr(mail.sender)
        headers = Mail(sender=address.lower(), to=(ME,), message_id=f"<{number}@trial.example>", bulk=mail.bulk)
        time = now - timedelta(days=mail.days_ago, minutes=len(mails) - number + 1)
        fields: dict[str, Any] = {"title": mail.subject, "author": name or address, "thread": headers.message_id}
        entries.append(Entry(text=mail.text, kind="mail", time=time, mail=headers, **fields))
    await loom.memory.intake.add("mail", entries)
    passages = [Entry(text=text, layer=Layer.KNOWLEDGE, kind="passage", time=now) for text in notes]
    await loom.memory.intake.add("notes", passages)
    for claim in claims:
        statement = Statement(text=claim.text, voice=Voice.USER, kind=claim.kind, about=claim.about)
        await loom.memory.claims.remember(statement)
