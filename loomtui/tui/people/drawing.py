"""A person's page and a meeting's page as lines. What can be acted on comes first."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime

from textual.content import Content

from loomtui.domain.agenda import Appointment
from loomtui.domain.claims import Kind, Status
from loomtui.domain.owed import Debt
from loomtui.domain.times import day
from loomtui.office.pages import Dealings, MeetingPage, PersonPage
from loomtui.tui.widgets.details import Block
from loomtui.tui.widgets.text import line, shown

_ANSWERS = {"needs-action": "has not answered", "tentative": "maybe"}
_GAP = Block(Content(""))


def person_blocks(page: PersonPage, now: datetime) -> list[Block]:
    listed = {claim.id for claim in page.dealings.to_raise}
    known = [one for one in page.timeline if one.current and one.id not in listed and one.kind != Kind.COMMITMENT]
    earlier = [one for one in page.timeline if not one.current and one.status is not Status.PROPOSED]
    other_names = [name for name in page.entity.aliases if "@" not in name]
    return [
        *_under("Address", (Block(line(address)) for address in page.addresses)),
        *_under("Also", (Block(line(text, "dim")) for text in (*other_names, *page.details))),
        *_under("Next", _meetings([page.next_meeting], now)),
        *_under("Last met", _meetings([page.last_meeting], now)),
        *_dealings(page.dealings, now, several=False),
        *_apart("Known", (Block(_noted(one.text, day(one.valid_from, now)), link=one.id) for one in known[::-1])),
        *_apart("Earlier", (Block(_noted(one.text, one.status), link=one.id) for one in earlier[::-1])),
    ]


def meeting_blocks(page: MeetingPage, now: datetime) -> list[Block]:
    event = page.event
    remarks = replace(event, clashes=()).remarks(now, {}) + ["repeats"] * event.recurring
    guests = (
        Block(_noted(guest.name, _ANSWERS.get(guest.answer, guest.answer)), link=guest.id) for guest in page.guests
    )
    return [
        Block(_noted(event.when(now), ", ".join(remarks)), "When"),
        *_under("Where", [Block(shown(event.location))] if event.location else []),
        *_under("Clashes", _meetings(page.clashes, now, "$warning")),
        *_under("With", guests),
        *_dealings(page.dealings, now, several=len(page.guests) > 1),
        *_apart("About", [Block(shown(page.description))] if page.description else []),
    ]


def _dealings(dealings: Dealings, now: datetime, *, several: bool) -> Iterator[Block]:
    def debt(one: Debt) -> Block:
        text = f"{one.person}: {one.text}" if several else one.text
        return Block(_noted(text, one.timing(now), "$error" if one.overdue else "dim"), link=one.id)

    yield from _apart("To raise", (Block(line(claim.text), link=claim.id) for claim in dealings.to_raise))
    yield from _apart("I owe", (debt(one) for one in dealings.owed if one.by_me))
    yield from _apart("Owed", (debt(one) for one in dealings.owed if not one.by_me))
    threads = (
        Block(_noted(one.subject, f"{'you' if one.mine else one.author}, {day(one.time, now)}"), link=one.id)
        for one in dealings.threads
    )
    yield from _apart("Mail", threads)
    yield from _apart("Notes", (Block(_noted(one.text, one.note), link=one.id) for one in dealings.notes))


def _meetings(events: Iterable[Appointment | None], now: datetime, style: str = "") -> Iterator[Block]:
    for event in filter(None, events):
        yield Block(line(f"{event.title}, {event.when(now)}", style), link=event.id)


def _noted(text: str, note: str, style: str = "dim") -> Content:
    return Content.assemble(line(text), "  ", line(note, style))


def _under(label: str, blocks: Iterable[Block]) -> list[Block]:
    return [replace(block, label=" " if number else label) for number, block in enumerate(blocks)]


def _apart(label: str, blocks: Iterable[Block]) -> list[Block]:
    section = _under(label, blocks)
    return [_GAP, *section] if section else []
