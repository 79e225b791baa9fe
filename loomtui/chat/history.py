"""A conversation's earlier messages, as a strategy may see them."""

from collections.abc import Collection
from dataclasses import replace

from loomtui.domain.conversations import ChatMessage
from loomtui.domain.text import inert
from loomtui.store import messages
from loomtui.store.db import Db
from loomtui.strategy.values import Message, Turn

WITHHELD = "[Left out: this drew on local-only material.]"
_ATTACHMENT_CHARACTERS = 20_000
_RESULT_CHARACTERS = 2000


def between(db: Db, conversation: str, start: int, stop: int, withheld: Collection[str]) -> list[Message]:
    return [
        Message(one.role, WITHHELD, id=one.id, time=one.time) if one.id in withheld else _with_files(db, one)
        for one in messages.branch(db, conversation, start, stop)
    ]


def turns(history: list[Message]) -> list[Turn]:
    pairs = zip(history[::2], history[1::2], strict=False)
    return [Turn(user, reply) for user, reply in pairs if reply.text and WITHHELD not in (user.text, reply.text)]


def as_message(stored: ChatMessage) -> Message:
    tools = tuple(replace(use, result=inert(use.result, _RESULT_CHARACTERS)) for use in stored.details.tools)
    return Message(stored.role, stored.text, tools, stored.id, stored.time)


def _with_files(db: Db, stored: ChatMessage) -> Message:
    if not stored.details.attachments:
        return as_message(stored)
    files = messages.attachments(db, stored.id)
    texts = [f"[Attached: {file.name}]\n{inert(file.text, _ATTACHMENT_CHARACTERS)}".strip() for file in files]
    return replace(as_message(stored), text="\n\n".join([stored.text, *texts]))
