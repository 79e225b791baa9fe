"""Cards as text, for the commands that print them."""

import textwrap
from collections.abc import Iterable
from datetime import datetime

from loomtui.cli.output import Output, table
from loomtui.domain.cards import Card, CardStatus, Evidence
from loomtui.domain.text import inert, one_line


def card_table(cards: Iterable[Card], now: datetime, empty: str = "") -> str:
    def row(card: Card) -> tuple[str, ...]:
        standing = "" if card.standing == CardStatus.WAITING else card.standing
        return card.id, f"P{card.priority}", card.type, standing, one_line(card.title, 90), card.timing(now)

    return table(map(row, cards), empty)


def labelled(rows: Iterable[tuple[str, str | None]]) -> str:
    return "\n".join(f"{label:<9} {textwrap.indent(inert(text), ' ' * 10).lstrip()}" for label, text in rows if text)


def outcome(card: Card, now: datetime) -> str:
    """The card after a ruling, with its receipt."""
    return "\n".join(filter(None, [card_table([card], now), labelled(_receipt(card))]))


def evidence_lines(evidence: Evidence, now: datetime) -> str:
    return f"[{evidence.id}] {one_line(evidence.text, 400)}\n  {one_line(evidence.heading(now))}"


def card_page(card: Card, evidence: list[Evidence], now: datetime) -> str:
    choices = [
        f"{number}{'*' if number == card.choice else ' '} {choice.label}: {card.wording(number).will}"
        for number, choice in enumerate(card.choices, 1)
    ]
    cited = [evidence_lines(one, now) for one in evidence]
    rows = [
        ("Changed", "Its evidence changed after it was made. You can approve it now." if card.stale else None),
        ("Title", card.title if len(card.title) > 90 else None),
        ("Why", card.why),
        ("Will", card.will),
        ("Choices", "\n".join(choices)),
        *((one_line(name, 20).capitalize(), value) for name, value in card.wording().particulars),
        ("Draft", card.draft),
        ("Evidence", "\n".join(cited)),
        *_receipt(card),
    ]
    return f"{card_table([card], now)}\n\n{labelled(rows)}"


def print_new_card(out: Output, card: Card, now: datetime) -> None:
    """For a command that only makes a card."""
    out.result(card, lambda: f"{card_page(card, [], now)}\n\n`loomtui cards approve {card.id}` does it.")


def _receipt(card: Card) -> list[tuple[str, str | None]]:
    if (receipt := card.receipt) is None:
        return [("Note", card.note)]
    return [("Receipt", f"{receipt.outcome}: {receipt.detail}"), ("Result", receipt.result), ("Next", receipt.recovery)]
