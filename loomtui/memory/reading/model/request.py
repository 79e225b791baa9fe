"""What one request shows the model, and how it is worded."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from loomtui.domain.claims import CURRENT, Claim, Status
from loomtui.domain.records import Layer, Record, Voice
from loomtui.domain.text import one_line
from loomtui.models.prompts import prompt
from loomtui.models.values import Message

_MOST_RECIPIENTS = 6
_OPEN = CURRENT | {Status.PROPOSED}


@dataclass(frozen=True, slots=True)
class Part:
    """The stretch of a record's text that is shown: all of it, unless the record is long."""

    record: Record
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.record.text[self.start : self.end]

    @property
    def is_last(self) -> bool:
        return self.end >= len(self.record.text)


@dataclass(slots=True)
class Conversation:
    """A thread, or the passages of one document. An act may draw on its own conversation and on no other."""

    earlier: list[Part] = field(default_factory=list)  # shown only so that the new ones can be understood
    new: list[Part] = field(default_factory=list)
    names: dict[str, str] = field(default_factory=dict)  # of those who write or are written to, by address

    @property
    def parts(self) -> list[Part]:
        return [*self.earlier, *self.new]

    @property
    def people(self) -> set[str]:
        authors = {part.record.author for part in self.parts if part.record.author and not part.record.mail}
        return authors | set(self.names.values())


@dataclass
class Request:
    conversations: list[Conversation]
    known: list[Claim] = field(default_factory=list)

    @cached_property
    def new(self) -> list[Part]:
        """Oldest first."""
        parts = (part for conversation in self.conversations for part in conversation.new)
        return sorted(parts, key=lambda part: (part.record.when, int(part.record.id[1:])))

    @property
    def ids(self) -> list[str]:
        return [part.record.id for part in self.new]

    @property
    def local_only(self) -> bool:
        """Local-only records share a request only with each other, and only such a request sees other such material."""
        return self.new[0].record.local_only

    def messages(self, user: str) -> list[Message]:
        """The rules come first and never vary, so that a provider can cache them.

        Outside text goes in as JSON strings, so that it cannot pass for a heading or for another record.
        """
        lines = ["# Known claims", *(map(claim_line, self.known) if self.known else ["(none)"])]
        for conversation in self.conversations:
            lines += ["", *_conversation_lines(conversation)]
        return [{"role": "system", "content": rules(user)}, {"role": "user", "content": "\n".join(lines)}]


def rules(user: str) -> str:
    return prompt(__package__, "read", user=user or "the user")


def claim_line(claim: Claim) -> str:
    fields: dict[str, object] = {
        "id": claim.id,
        "kind": claim.kind,
        "basis": claim.basis,
        # One that has ended is shown only because the reading that ended it is about to be replaced.
        "status": claim.status if claim.status in _OPEN else Status.ACTIVE,
    }
    if claim.owed:
        other = one_line(claim.owed.person or claim.owed.address, 60)
        by, to = ("me", other) if claim.owed.by_me else (other, "me")
        fields |= {"kind": "ask" if claim.owed.requested else "promise", "basis": None, "by": by, "to": to}
    else:
        fields["from"] = "me" if claim.voice is Voice.USER else one_line(claim.author or "", 60)
    fields |= {
        "topic": claim.about,
        "since": f"{claim.valid_from:%Y-%m-%d}",
        "due": claim.due and f"{claim.due:%Y-%m-%d}",
        "text": one_line(claim.text, 240),
    }
    return _line(fields)


def _conversation_lines(conversation: Conversation) -> Iterator[str]:
    first = conversation.new[0].record
    title = one_line(first.title or "", 120)
    yield f"# {_setting(first)} {json.dumps(title, ensure_ascii=False) if title else ''}".rstrip()
    day = None
    for heading, parts in (("Earlier, already read:", conversation.earlier), ("New:", conversation.new)):
        if parts and conversation.earlier:
            yield heading
        for part in parts:
            fields = _record_fields(part, conversation, title)
            if fields["written"] == day and not part.record.mail:
                del fields["written"]  # The turns of a meeting share their date.
            else:
                day = fields["written"]
            yield _line(fields)


def _setting(record: Record) -> str:
    if record.mail:
        return "Mail thread"
    if record.kind == "turn":
        return "My chat with the assistant"
    return "Document" if record.layer is Layer.KNOWLEDGE else "Conversation"


def _record_fields(part: Part, conversation: Conversation, title: str) -> dict[str, object]:
    record, mail = part.record, part.record.mail
    fields: dict[str, object] = {
        "id": record.id,
        "mine": record.voice is Voice.USER,
        "from": None if record.voice is Voice.USER else one_line(record.author or "", 80),
        "written": f"{record.time:%a %Y-%m-%d}" if record.time else "unknown",
    }
    if mail:
        fields |= {
            "address": None if record.voice is Voice.USER else one_line(mail.sender, 80),
            "to": _recipients(mail.to, conversation),
            "cc": _recipients(mail.cc, conversation),
            "attached": one_line(", ".join(mail.attachments), 120),
        }
    if title not in (own_title := one_line(record.title or "", 120)):
        fields["title"] = own_title
    if record.layer is Layer.KNOWLEDGE:
        fields["under"] = one_line(record.place or "", 120)
    fields["part"] = "continued" if part.start else None if part.is_last else "the opening; more follows"
    return fields | {"text": part.text}


def _recipients(addresses: Iterable[str], conversation: Conversation) -> str:
    named = [one_line(conversation.names.get(address, address), 60) for address in addresses]
    more = [f"{len(named) - _MOST_RECIPIENTS} more"] if len(named) > _MOST_RECIPIENTS else []
    named.sort(key=lambda name: name != "me")
    return ", ".join([*named[:_MOST_RECIPIENTS], *more])


def _line(fields: dict[str, object]) -> str:
    filled = {key: value for key, value in fields.items() if value}
    return json.dumps(filled, ensure_ascii=False, separators=(",", ":"))
