"""A card as one row, and in full."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise

from textual.content import Content

from loomtui.domain.actions import Action
from loomtui.domain.cards import WAITING, Card, Evidence
from loomtui.domain.ids import IdKind
from loomtui.domain.reports import Brief
from loomtui.domain.text import one_line
from loomtui.domain.times import day, span
from loomtui.tui.widgets.details import Block
from loomtui.tui.widgets.text import line, shown

_PRIORITIES = ("bold $error", "$warning", "", "dim")
STANDINGS = {"verified": "$success", "unverified": "$warning", "failed": "$error", "stale": "$warning"}
_BEARINGS = {"supports": ("+ ", "$success"), "weakens": ("− ", "$error"), "revises": ("~ ", "$warning")}
_OPENING = re.compile(r"\A\s*(?:#{1,6} [^\n]*|[^\n]{1,30},)\n\s*\n")
_TWO_LINES = 108
_WHOLE = 100_000  # An approval covers the whole draft, so none of it is hidden.


def row(card: Card, width: int, now: datetime, *, marked: bool = False) -> Content:
    """When it is due, who it is from, what it is about, and how long it has waited."""
    if card.status in WAITING:
        lead = line("✓", "bold $accent", 7) if marked else line(_when(card, now), _PRIORITIES[card.priority], 7)
        age = (now - (card.proposal.since or card.created)).total_seconds()
        right = line(span(age) if age >= 3600 else "new", "dim")
        if card.standing != "waiting":
            right = line("changed" if card.stale else card.standing, STANDINGS.get(card.standing, ""))
    else:
        lead = line(card.standing, STANDINGS.get(card.standing, "dim"), 11)
        right = line(card.timing(now) or day(card.changed, now), "dim")
    who = line(card.who, "$secondary", 10) if card.who and not card.is_group else line(card.type, "$accent", 10)
    left = Content.assemble(lead, who, " ")
    return Content.assemble(left, line(card.title, width=width - left.cell_length - right.cell_length - 1), " ", right)


def _when(card: Card, now: datetime) -> str:
    if card.due is None:
        return "urgent" if card.priority == 0 else ""
    due = card.due.astimezone(now.tzinfo)
    days = (due.date() - now.date()).days
    if days <= 0:
        return "late" if days else "today"
    return f"{due:%a}" if days < 7 else f"{due.day} {due:%b}"


def blocks(card: Card, choice: int | None, evidence: Sequence[Evidence], now: datetime, *, full: bool) -> list[Block]:
    """What decides comes first, since a low pane shows only the top. With `full`, evidence is quoted at length."""
    why, _, more = card.why.partition("\n")
    brief = len(more) < 100 and "\n" not in more
    action = card.choices[choice - 1].action if choice else None if card.choices else card.action
    return [
        *_state(card, evidence, now, full=full),
        *([Block(shown(why, limit=_WHOLE if full else 300), "Why")] if why else []),
        *([Block(shown(more), " ")] if more and brief else []),
        *_will(card, choice),
        *([Block(shown(more), "Detail")] if more and not brief else []),
        *_payload(card, choice, action),
        *evidence_blocks(evidence, now, full=full),
    ]


def brief_blocks(brief: Brief) -> list[Block]:
    """A line that ends in an id leads there."""

    def block(text: str, after: str) -> Block:
        cited = re.search(r"\[([a-z]\d{1,18})\]$", text[-24:]) if text.startswith("- ") else None
        if cited:
            return Block(shown(text[2:]), link=cited[1])
        heads_a_list = after.startswith("- ") and not text.startswith("- ")
        return Block(shown(text, "bold" * heads_a_list))

    return [block(*pair) for pair in pairwise([*brief.text.split("\n")[:1000], ""])]


def _state(card: Card, evidence: Sequence[Evidence], now: datetime, *, full: bool) -> Iterator[Block]:
    if full:
        yield Block(Content.assemble(shown(card.title, "bold"), (f"  {card.id}", "dim")), " ")
    if card.stale and card.open:
        yield Block(line(f"{_what_changed(card, evidence, now)} Read it again.", "$warning"), "Changed")
    if receipt := card.receipt:
        outcome = (f"{receipt.outcome}: ", STANDINGS[receipt.outcome])
        yield Block(Content.assemble(outcome, shown(receipt.detail)), "Receipt")
        if receipt.recovery:
            yield Block(shown(receipt.recovery), "Next")
        if receipt.result:
            yield Block(shown(receipt.result, limit=4000), "Result")
    if card.note:
        yield Block(shown(card.note), "Note" if card.open else card.status.capitalize())


def _what_changed(card: Card, evidence: Sequence[Evidence], now: datetime) -> str:
    newest = max(evidence, key=lambda one: one.time, default=None)
    if newest and newest.time > card.created:
        return f"There is news from {one_line(newest.credit(now), 60)}."
    return "Something changed after it was made."


def _will(card: Card, choice: int | None) -> Iterator[Block]:
    for number, option in enumerate(card.choices, 1):
        sign, style = ("● ", "bold") if number == choice else ("○ ", "dim")
        yield Block(Content.styled(sign, style) + line(option.label, style), "Choose" if number == 1 else " ", indent=2)
    if choice or not card.choices:
        yield Block(shown(card.wording(choice).will, "$primary"), "Will" if card.open else "Action")


def _payload(card: Card, choice: int | None, action: Action | None) -> Iterator[Block]:
    for name, value in card.wording(choice).particulars if action else ():
        yield Block(shown(value, limit=_WHOLE), one_line(name, 9).capitalize())
    if action and "body" in action.payload:
        label = "Yours" if card.drafter == "user" else "Draft"
        yield Block(shown(card.draft or "(empty: edit it first)", "italic", _WHOLE), label)
        if card.drafter not in (None, "user"):
            yield Block(line(f"Written by: {card.drafter}", "dim"), " ")


def evidence_blocks(evidence: Sequence[Evidence], now: datetime, *, full: bool) -> Iterator[Block]:
    """What was said, then who said it and when. Unless it is `full`, an item takes two lines at most in 80 columns."""
    for number, one in enumerate(evidence if full else _unrepeated(evidence)):
        sign, credit = _BEARINGS.get(one.bearing or ""), one_line(one.credit(now), 60)
        said = (
            shown(one.text.strip(), limit=4000) if full else line(one_line(_prose(one.text), _TWO_LINES - len(credit)))
        )
        apart = "\n" if "\n" in said.plain else " "
        text = Content.assemble(sign or "", said, apart, (f"— {credit}", "dim"))
        yield Block(text, " " if number else "From", link=one.id, indent=2 if sign else 0)


def _unrepeated(evidence: Sequence[Evidence]) -> list[Evidence]:
    """Without the records that a claim among them quotes word for word."""
    claimed = [one.text for one in evidence if IdKind.CLAIM.owns(one.id)]
    return [one for one in evidence if not (IdKind.RECORD.owns(one.id) and any(text in one.text for text in claimed))]


def _prose(text: str) -> str:
    """Past the heading or the greeting that it opens with."""
    return _OPENING.sub("", text[:1000], count=1) or text
