"""A scenario: fictional messages, and the labels on them."""

from datetime import date, datetime, time
from email.utils import parseaddr
from importlib.resources import files
from typing import Literal

import msgspec

from loomtui.domain.errors import NotFound
from loomtui.domain.records import Entry, Layer, Mail, Voice

_FOLDER = files(__package__) / "scenarios"


class Expected(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """How the claims should stand that are drawn from a message and hold these words."""

    score: Literal["finished", "changed"]
    words: str
    # `ended` needs a claim that has ended, while `absent` is content with none. `questioned` is disputed or flagged.
    standing: Literal["holds", "ended", "absent", "questioned"]


class Owing(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What a message leaves open at the end of its scenario."""

    direction: Literal["by_me", "to_me"]
    person: str
    due: date | None = None


class Message(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    id: str
    day: date
    via: Literal["inbox", "sent", "note", "chat", "meeting"]
    text: str
    sender: str = ""
    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    subject: str = ""
    thread: str = ""  # the id of its thread's first message
    asks: bool = False  # whether it needs the user
    owed: Owing | None = None
    expect: tuple[Expected, ...] = ()


class Scenario(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    about: str
    name: str
    address: str
    looks: tuple[date, ...]  # on each of these evenings, all that was written since the last one arrives
    messages: tuple[Message, ...]

    def entry(self, message: Message, now: datetime) -> Entry:
        """As a connector would bring it in. The messages of one day are a minute apart."""
        minutes = self.messages.index(message)
        written = datetime.combine(message.day, time(9 + minutes // 60, minutes % 60), now.tzinfo)
        author, address = parseaddr(message.sender) if message.via == "inbox" else (message.sender, "")
        mail = Mail(
            sender=address or self.address,
            to=message.to or (self.address,),
            cc=message.cc,
            message_id=f"<{message.id}@scenario.example>",
            in_reply_to=f"<{message.thread}@scenario.example>" if message.thread else None,
            sent=message.via == "sent",
        )
        return Entry(
            text=message.text.strip(),
            layer=Layer.KNOWLEDGE if message.via == "note" else Layer.RAW,
            kind={"note": "passage", "chat": "turn", "meeting": "message"}.get(message.via, "mail"),
            voice=Voice.OUTSIDE if author else Voice.USER,
            source_id=message.id,
            thread=message.thread or message.id,
            author=author or self.name,
            time=written,
            title=message.subject or None,
            mail=mail if message.via in ("inbox", "sent") else None,
        )


def names() -> list[str]:
    return sorted(file.name.removesuffix(".toml") for file in _FOLDER.iterdir() if file.name.endswith(".toml"))


def load(name: str) -> Scenario:
    if name not in names():
        raise NotFound(f"There is no such scenario. There are: {', '.join(names())}.")
    return msgspec.toml.decode((_FOLDER / f"{name}.toml").read_bytes(), type=Scenario)
