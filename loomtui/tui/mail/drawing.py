"""A mail in full."""

from collections.abc import Iterator
from datetime import datetime

from textual.content import Content

from loomtui.domain.agenda import start_words
from loomtui.domain.records import Record
from loomtui.tui.widgets.details import Block
from loomtui.tui.widgets.text import line, shown


def mail_blocks(record: Record, now: datetime) -> Iterator[Block]:
    mail = record.mail
    address = f" <{mail.sender}>" if mail and mail.sender and mail.sender != record.author else ""
    when = start_words(record.time, now) if record.time else ""
    yield Block(Content.assemble(line(record.author or "Unknown sender", "bold"), shown(f"{address}  {when}", "dim")))
    if mail is None:
        yield Block(line(f"As {record.kind} in a later mail", "dim"))
    else:
        for label, names in (("To", mail.to), ("Cc", mail.cc), ("Attached", mail.attachments)):
            if names:
                yield Block(shown(f"{label}: {', '.join(names)}", "dim"), indent=4)
    yield Block(shown(f"\n{record.text.strip()}", limit=100_000))
