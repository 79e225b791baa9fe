"""What `forget` does to cards that still wait, and to words that the user has not sent yet.

Elsewhere a faint likeness erases a copy. Here that would destroy unrelated work, so only a sure sign counts.
In the user's own drafts only the lines that quote the forgotten text go, and a card whose draft changes becomes stale.
"""

import re
from dataclasses import dataclass, field

from loomtui.domain.cards import Card, CardStatus
from loomtui.domain.ids import IdKind
from loomtui.store import cards, intents
from loomtui.store.db import Db, to_json
from loomtui.store.erasure import Traces

MARK = "[forgotten]"


@dataclass(slots=True)
class DraftPlan:
    erased: list[str] = field(default_factory=list)  # cards that go, with their drafts
    changed: list[str] = field(default_factory=list)  # cards whose draft loses something
    alike: list[str] = field(default_factory=list)  # cards that only share a few words with it, and stay
    spared: set[tuple[str, int]] = field(default_factory=set)  # tables and rows that the general scrub must leave
    versions: dict[int, tuple[str, str]] = field(default_factory=dict)  # the new text and evidence of the user's drafts
    messages: dict[int, str] = field(default_factory=dict)  # the new text in each conversation's composer


def plan(db: Db, traces: Traces) -> DraftPlan:
    found = DraftPlan()
    approved = cards.many(db, [intent.card for intent in intents.unfinished(db) if intent.card])
    for card in (*cards.having(db), *approved.values()):
        if _rests_on(card, traces):
            found.erased.append(card.id)
        else:
            _plan_card(db, card, traces, found)
    for number, text in db.rows("SELECT id, draft FROM conversations WHERE draft != ''"):
        found.messages[number] = _redacted(text, traces)
    return found


def apply(db: Db, found: DraftPlan) -> None:
    """Call this after the general scrub."""
    for number, (text, evidence) in found.versions.items():
        db.update("versions", number, text=text, evidence=evidence)
    for number, text in found.messages.items():
        db.update("conversations", number, draft=text)
    for card in cards.many(db, found.changed).values():
        cards.update(db, card.id, stale=True)
        if card.status is CardStatus.APPROVED and not card.receipt and not card.pending:
            cards.update(db, card.id, status=CardStatus.WAITING, until=None)  # What was approved is gone.


def _rests_on(card: Card, traces: Traces) -> bool:
    proposal = card.proposal
    named = [*proposal.evidence, proposal.task or "", *(action.target for action in proposal.actions)]
    return any(map(traces.forgets, named)) or traces.surely_in(to_json(proposal))


def _plan_card(db: Db, card: Card, traces: Traces, found: DraftPlan) -> None:
    number = IdKind.CARD.number(card.id)
    found.spared.add(("cards", number))
    drafts = db.rows(
        """SELECT id, author IN ('user', ?2), text, evidence, card IS NOT NULL FROM versions
           WHERE card = ?1 OR (card IS NULL AND claim IS NULL AND author = ?2) ORDER BY id""",
        number,
        card.id,
    )
    changed = False  # whether the draft that Approve would send changes
    for row, mine, text, evidence, saved in drafts:
        kept = " ".join(id for id in evidence.split() if not traces.forgets(id))
        if mine:
            found.versions[row] = _redacted(text, traces), kept
        stays = mine or (kept == evidence and not traces.surely_in(text))
        if stays:
            found.spared.add(("versions", row))
        if saved:
            changed = found.versions[row][0] != text if mine else not stays
    if changed:
        found.changed.append(card.id)
        return
    found.spared.update(("intents", row) for row in db.column("SELECT id FROM intents WHERE card = ?", number))
    if traces.named_in(f"{card.title}\n{card.why}\n{card.draft or ''}"):
        found.alike.append(card.id)


def _redacted(text: str, traces: Traces) -> str:
    """Takes out the smallest pieces that will do: sentences, or else paragraphs, or else all of it."""
    for boundary in (r"((?<=[.!?])\s+|\n\s*\n)", r"(\n\s*\n)"):
        if traces.surely_in(text):
            text = "".join(MARK if traces.surely_in(piece) else piece for piece in re.split(boundary, text))
    return MARK if traces.surely_in(text) else text
