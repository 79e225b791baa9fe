"""The mail that the user writes: whom a reply goes to, and what a reply or a forward carries over."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from email.utils import getaddresses
from typing import Any, Self

from loomtui.domain import threads
from loomtui.domain.actions import Action
from loomtui.domain.errors import BadInput
from loomtui.domain.records import Mail, Record, Voice
from loomtui.domain.text import one_line

ADDRESS = re.compile(r'[^\s\x00-\x1f@<>,;:"()\[\]\\]+@[\w.-]+')
_MOST_REFERENCES = 20
_MOST_TYPED = 20_000  # characters of addresses
_KINDS = ("mail.send", "mail.draft")
_FORWARD_LINE = "---------- Forwarded message ---------"


@dataclass(frozen=True, slots=True, kw_only=True)
class Envelope:
    """All of a mail that the user can edit, but for its text."""

    to: tuple[str, ...] = ()
    cc: tuple[str, ...] = ()
    subject: str = ""
    attachments: tuple[str, ...] = ()  # paths

    @classmethod
    def of(cls, action: Action) -> Self:
        def listed(name: str) -> tuple[str, ...]:
            given = action.payload.get(name) or ()
            return tuple(map(str, given)) if isinstance(given, list | tuple) else (str(given),)

        subject = str(action.payload.get("subject") or "")
        return cls(to=listed("to"), cc=listed("cc"), subject=subject, attachments=listed("attachments"))

    @property
    def payload(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"to": list(self.to), "cc": list(self.cc), "subject": self.subject}
        return fields | ({"attachments": list(self.attachments)} if self.attachments else {})

    @property
    def recipients(self) -> str:
        """`To ann@example.com, Cc bo@example.com`."""
        return ", ".join(f"{label} {', '.join(named)}" for label, named in (("To", self.to), ("Cc", self.cc)) if named)

    def checked(self) -> Self:
        """With bare addresses, each once. Raises if one is not an address, or if it goes to nobody."""
        to = addresses(self.to)
        if not to:
            raise BadInput("Say whom the mail is to.")
        known = {address.lower() for address in to}
        cc = [address for address in addresses(self.cc) if address.lower() not in known]
        return replace(self, to=tuple(to), cc=tuple(cc), subject=one_line(self.subject, 500))

    def onto(self, action: Action | None) -> Action | None:
        """The action with this envelope in place of its own. Any other than a mail is left as it is."""
        if action is None or not is_mail(action):
            return action
        rest = {name: value for name, value in action.payload.items() if name != "attachments"}
        return replace(action, target=self.to[0], payload=rest | self.payload)


def is_mail(action: Action) -> bool:
    return action.kind in _KINDS


def addresses(written: Iterable[str]) -> list[str]:
    """Each text may hold several, with commas or semicolons between, and with or without their names."""
    found: dict[str, str] = {}
    for text in written:
        if not (listed := text.replace(";", ",").strip(", ")):
            continue
        plausible = len(text) <= _MOST_TYPED and text.count("(") < 100 and not re.search(r"[\r\n]", text)
        parsed = [address for _, address in getaddresses([listed])] if plausible else [""]
        for address in parsed:
            if not ADDRESS.fullmatch(address):
                raise BadInput(f"{one_line(address or text, 60)!r} is not a mail address.")
            found.setdefault(address.lower(), address)
    return list(found.values())


def reply_envelope(record: Record, is_mine: Callable[[str], bool], *, sender_only: bool = False) -> Envelope:
    """To whoever wrote, with everyone else in Cc. A reply to the user's own mail goes where that one went."""
    mail = record.mail or Mail()
    if mail.sent or is_mine(mail.sender):
        to = [address for address in mail.to if not is_mine(address)] or list(mail.to)
    else:
        to = [mail.reply_to or mail.sender]
    others = [
        address
        for address in dict.fromkeys((*mail.to, *mail.cc))
        if address not in to and not is_mine(address) and ADDRESS.fullmatch(address)
    ]
    subject = f"Re: {threads.subject(record)}".strip()
    if sender_only:
        return Envelope(to=tuple(to[:1]), subject=subject)
    return Envelope(to=tuple(to), cc=tuple(others), subject=subject)


def threading(record: Record) -> dict[str, Any]:
    """The fields that make a mail program show a reply under the mail that it answers."""
    mail = record.mail or Mail()
    references = [*mail.references[:1], *mail.references[1:][-_MOST_REFERENCES:], *filter(None, [mail.message_id])]
    return {"in_reply_to": mail.message_id, "references": references}


def reply(record: Record, is_mine: Callable[[str], bool], body: str) -> tuple[str, dict[str, Any]]:
    """The target and the payload of a reply to everyone."""
    envelope = reply_envelope(record, is_mine)
    return next(iter(envelope.to), ""), envelope.payload | {"body": body} | threading(record)


def forward_subject(record: Record) -> str:
    title = one_line(record.title or "", 300)
    return title if threads.is_forward(record) else f"Fwd: {title}".strip()


def forwarded_text(record: Record, carried: Sequence[Record]) -> str:
    """The mail as it is passed on, with the mails that it passed on itself."""
    return "\n\n".join(map(_passed_on, (record, *carried)))


def _passed_on(record: Record) -> str:
    """Under the lines that other mail programs recognise."""
    mail = record.mail or Mail()
    named = mail.sender and record.author and record.author != mail.sender
    headers = {
        "From": f"{record.author} <{mail.sender}>" if named else mail.sender or record.author,
        "Date": record.time and f"{record.time:%a, %d %b %Y %H:%M %z}",
        "Subject": record.title,
        "To": ", ".join(mail.to),
        "Cc": ", ".join(mail.cc),
    }
    heading = "\n".join(f"{name}: {one_line(value, 2000)}" for name, value in headers.items() if value)
    return f"{_FORWARD_LINE}\n{heading}\n\n{record.text}\n\n{mail.quoted}".rstrip()


def with_its_files(forward: Action, record: Record) -> tuple[Action, str]:
    """A forward that takes the mail's attachments from the mailbox, or else a remark that it cannot."""
    if record.mail is None or not (names := record.mail.attachments):
        return forward, ""
    if record.source == f"mail:{forward.connector}" and record.mail.message_id:
        carried = {"forwards": record.mail.message_id, "its_files": list(names)}
        return replace(forward, payload=forward.payload | carried), ""
    return forward, f"Its attachments stay behind, since no mailbox holds them: {one_line(', '.join(names), 300)}."


def own_words(draft: str) -> str:
    """A draft without the mail that it passes on."""
    return draft.partition(_FORWARD_LINE)[0].strip()


def answered_person(record: Record, envelope: Envelope) -> str:
    """Whom a reply to this mail is for. That is not its author, if the user wrote it."""
    if record.author and record.voice is not Voice.USER:
        return record.author
    return next(iter(envelope.to), "a mail")
