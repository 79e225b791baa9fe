"""Contacts. Each card is a record, and makes its person known under their names and addresses."""

import re
from collections.abc import Iterator
from typing import Any

import vobject

from loomtui.domain.records import Entry, Layer
from loomtui.domain.text import one_line
from loomtui.ingest.decoding import whole_text
from loomtui.ingest.document import Document
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Unreadable

_START = re.compile(r"^(?=BEGIN:VCARD)", re.IGNORECASE | re.MULTILINE)
# Pictures are the bulk of a card, and their encodings are what parsers most often fail on.
_BINARY = re.compile(r"^(?:PHOTO|LOGO|SOUND|KEY)[;:].*\n(?:[ \t].*\n|[\w+/=]*\n)*+", re.IGNORECASE | re.MULTILINE)
_NOT_WORDS = {"version", "prodid", "rev", "uid", "n", "fn", "x-abuid", "x-abadr", "x-imagehash", "x-imagetype"}
_LABELS = {"tel": "Phone", "adr": "Address", "org": "Organisation", "bday": "Birthday", "url": "Web"}


def read(document: Document) -> Found:
    cards = _START.split(re.sub(r"(?m)^[ \t]+$", "", whole_text(document)).lstrip())[1:]
    if not cards:
        raise Unreadable("has no contacts")
    for number, card in enumerate(cards, 1):
        try:
            fields = vobject.readOne(
                re.sub(r"\n+", "\n", _BINARY.sub("", card)), allowQP="QUOTED-PRINTABLE" in card.upper()
            ).contents
        except Exception:  # The library raises many kinds, and one bad card must not cost the others.
            yield document.problem(f"contact {number} is damaged")
            continue
        yield from _contact({name: [_text(line) for line in lines] for name, lines in fields.items()}, number)


def _contact(fields: dict[str, list[str]], number: int) -> Iterator[Entry]:
    names = [name for key in ("fn", "n", "org", "email", "tel") for name in fields.get(key, ()) if name]
    if not names:
        return
    lines = [names[0]]
    for key, values in fields.items():
        label = _LABELS.get(key) or key.removeprefix("x-").capitalize()
        lines += [f"{label}: {value}" for value in values if value and key not in _NOT_WORDS]
    aliases = [*fields.get("n", ()), *fields.get("email", ()), *",".join(fields.get("nickname", ())).split(",")]
    yield Entry(
        text="\n".join(lines),
        layer=Layer.KNOWLEDGE,
        kind="contact",
        source_id=next(iter(fields.get("uid", ())), None) or f"contact {number}",
        title=one_line(names[0]),
        meta={"person": [one_line(name) for name in (names[0], *aliases) if name.strip()]},
    )


def _text(line: Any) -> str:
    value = line.value
    if isinstance(value, list):
        value = ", ".join(filter(None, map(str, value)))
    return "" if isinstance(value, bytes) else " ".join(str(value).replace("\n", ", ").split()).strip(", ")
