"""The lines above a mail: To, Cc, Subject and Attach."""

import csv

from textual.suggester import Suggester

from loomtui.domain.cards import Card
from loomtui.domain.letters import Envelope
from loomtui.domain.text import inert
from loomtui.loom import Loom
from loomtui.tui.widgets.form import Field, Form
from loomtui.tui.widgets.paths import PathCompleter


class AddressCompleter(Suggester):
    """Completes the last of a list, from the start of an address or of any part of a name. Recent people come first."""

    def __init__(self, loom: Loom) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._loom = loom
        self._known: list[tuple[str, str]] | None = None

    async def get_suggestion(self, value: str) -> str | None:
        last = value.rpartition(",")[2].lstrip()
        typed = last.lower()
        if not typed:
            return None
        if self._known is None:
            people = [one.entity for one in await self._loom.people.every()]
            self._known = [(one.name.replace(",", ""), address) for one in people for address in one.addresses]
        if any(address == typed for _, address in self._known):
            return None
        for name, address in self._known:
            if address.startswith(typed):
                return inert(value + address[len(typed) :])
            if "@" not in name and (at := f" {name.lower()}".find(f" {typed}")) >= 0:
                return inert(f"{value}{name[at + len(typed) :]} <{address}>")
        return None


class EnvelopeFields(dict[str, Field]):
    def __init__(self, loom: Loom, envelope: Envelope) -> None:
        people = AddressCompleter(loom)
        super().__init__(
            to=Field("To", ", ".join(envelope.to), "a name or an address; Tab completes it", people),
            cc=Field("Cc", ", ".join(envelope.cc), "", people),
            subject=Field("Subject", envelope.subject),
            attachments=Field("Attach", _listed(envelope.attachments), "files, with commas between", _FileCompleter()),
        )

    @property
    def envelope(self) -> Envelope:
        files = next(csv.reader([self["attachments"].value], skipinitialspace=True), [])
        return Envelope(
            to=(self["to"].value,),
            cc=(self["cc"].value,),
            subject=self["subject"].value,
            attachments=tuple(name.strip() for name in files if name.strip()),
        )


def envelope_form(loom: Loom, card: Card) -> Form[Card]:
    """Edits the envelope of a card's mail, and answers with the card as it then is."""
    fields = EnvelopeFields(loom, card.envelope or Envelope())
    return Form(
        "To, Cc, subject and files", fields, lambda: loom.mail.readdress(card.id, fields.envelope, channel="app")
    )


class _FileCompleter(PathCompleter):
    async def get_suggestion(self, value: str) -> str | None:
        last = value.rpartition(",")[2].lstrip()
        found = await super().get_suggestion(last) if last else None
        return value.removesuffix(last) + found if found else None


def _listed(paths: tuple[str, ...]) -> str:
    """A name with a comma in it stands in quotes."""
    return ", ".join('"' + path.replace('"', '""') + '"' if "," in path else path for path in paths)
