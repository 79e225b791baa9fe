"""A fictional founder's mail and claims, and an outside world that is a folder."""

import itertools
import json
import os
import signal
from datetime import timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from pathlib import Path

from loomtui.connectors import kinds
from loomtui.connectors.protocol import Connector, Options
from loomtui.domain.actions import Outcome, Receipt
from loomtui.domain.claims import Statement
from loomtui.domain.errors import LoomError
from loomtui.domain.records import Voice
from loomtui.store import records

ME = "sam@example.com"
_numbers = itertools.count(1)


def now(loom):
    return loom.settings.clock.now()


def advance(loom, **span):
    loom.settings.clock.set(now(loom) + timedelta(**span))


def write_mail(folder, when, text, subject="Contract", sender="Ana Ruiz <ana@example.com>", to=ME, **headers):
    """Returns the file and its Message-ID."""
    number, message = next(_numbers), EmailMessage()
    id = f"<m{number}@example.com>"
    given = {"From": sender, "To": to, "Subject": subject, "Date": format_datetime(when), "Message-ID": id}
    for name, value in (given | {name.replace("_", "-"): value for name, value in headers.items()}).items():
        message[name] = value
    message.set_content(text)
    folder.mkdir(parents=True, exist_ok=True)
    (path := folder / f"{number}.eml").write_bytes(message.as_bytes())
    return path, id


async def mail(loom, text, *, days_ago=0.1, **fields):
    """Ingests one mail, and returns its record."""
    when = now(loom) - timedelta(days=days_ago)
    path, id = write_mail(loom.settings.paths.data / "inbox", when, text, **fields)
    await loom.memory.intake.files([path])
    found = await loom.store.read(
        records.select, "r.kind = ? AND r.time >= ? ORDER BY r.time, r.id", "mail", when - timedelta(seconds=2)
    )
    return next(record for record in found if record.mail.message_id == id)


async def sent_mail(loom, to, text="Good to meet you.", days_ago=40, subject="Hello", **headers):
    """A mail in the user's own sent folder. Returns its Message-ID."""
    folder, when = loom.settings.paths.data / f"export{next(_numbers)}", now(loom) - timedelta(days=days_ago)
    path, id = write_mail(folder, when, text, subject=subject, sender=ME, to=to, **headers)
    (folder / "Sent.mbox").write_bytes(b"From sam Thu Jan  1 00:00:00 2026\n" + path.read_bytes())
    await loom.memory.intake.files([folder / "Sent.mbox"])
    return id


async def say(loom, text, voice=Voice.USER, **fields):
    return await loom.memory.claims.remember(Statement(text=text, voice=voice, **fields))


async def tick(loom):
    """One tick, which must have no problem. Returns the waiting cards."""
    problems = (await loom.loop.tick()).problems
    assert not problems, problems
    return await loom.cards.list()


async def reply_card(loom, text="Can you confirm the price?", **fields):
    record = await mail(loom, text, **fields)
    return next(card for card in await tick(loom) if record.id in card.evidence)


async def to_cards(app):
    """Focuses the cards pane, once it has replaced its frame and read the store."""
    await app.until(lambda: getattr(app.app.main.panes[1], "_loaded", False))
    app.app.main.action_pane("cards")


def schema_of(request):
    """The names of the fields that a request to the model asks for."""
    return set(request.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("properties", ()))


class _WorldOptions(Options, frozen=True):
    folder: str


class WorldConnector(Connector[_WorldOptions]):
    """Sends by adding a line to a file, with no guard against doing so twice."""

    about = "A folder that stands for the outside world"
    options_type = _WorldOptions
    actions = frozenset({"mail.send", "calendar.respond"})

    async def test(self):
        return "ok"

    async def poll(self, cursor):
        if World(self.options.folder).fault == "down":
            raise LoomError("The server is down.")
        return
        yield

    async def act(self, action, key):
        world = World(self.options.folder)
        if world.fault == "refuse":
            raise LoomError("The server refused it.")
        if world.fault == "die before":
            os.kill(os.getpid(), signal.SIGKILL)
        with (world.folder / "sent").open("a") as sent:
            print(json.dumps({"key": key, **action.payload}), file=sent)
        if world.fault == "die after":
            os.kill(os.getpid(), signal.SIGKILL)
        if world.fault == "lose the answer":
            raise LoomError("The line went dead.")
        return Receipt(Outcome.UNVERIFIED, "Handed over.")

    async def verify(self, action, key):
        world = World(self.options.folder)
        if world.fault == "blind":
            return Receipt(Outcome.UNVERIFIED, "It cannot be read back.")
        there = any(one["key"] == key for one in world.sent)
        return Receipt(Outcome.VERIFIED, "It is there.") if there else Receipt(Outcome.FAILED, "It is not there.")


class World:
    def __init__(self, folder):
        self.folder = Path(folder)

    @classmethod
    def connect(cls, settings, monkeypatch, trust="ask"):
        """Installs `WorldConnector` as another package would, for this process and the commands that it starts."""
        folder = settings.paths.data.parent / "world"
        (package := folder / "world-1.dist-info").mkdir(parents=True)
        (package / "METADATA").write_text("Metadata-Version: 2.1\nName: world\nVersion: 1\n")
        (package / "entry_points.txt").write_text(f"[{kinds.ENTRY_POINTS}]\nworld = {__name__}:WorldConnector\n")
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join(map(str, [folder, Path(__file__).parents[2]])))
        monkeypatch.setitem(kinds._BUILT_IN, "world", f"{__name__}:WorldConnector")
        settings.update({"connectors.post": {"kind": "world", "trust": trust, "folder": str(folder)}})
        return cls(folder)

    @property
    def sent(self):
        path = self.folder / "sent"
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    @property
    def fault(self):
        path = self.folder / "fault"
        return path.read_text() if path.exists() else ""

    @fault.setter
    def fault(self, fault):
        (self.folder / "fault").write_text(fault)
