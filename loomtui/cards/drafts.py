"""Who may rewrite a draft, and how the user's edits shape later ones. For use inside a read or a write."""

from collections.abc import Callable

from loomtui.actions.catalog import kind_of
from loomtui.actions.mail import MailAction
from loomtui.cards.card_writer import USER, grounds
from loomtui.cards.watchers.table import WATCHERS
from loomtui.domain.cards import Card, CardStatus
from loomtui.domain.claims import Status
from loomtui.domain.context import fenced
from loomtui.domain.errors import Refused
from loomtui.domain.ids import IdKind
from loomtui.domain.letters import own_words
from loomtui.domain.records import Record
from loomtui.store import cards, claims, records, versions
from loomtui.store.db import Db

STYLE = "your style"  # the author of stock words that took over the user's greeting and closing
_WATCHERS = {watcher.name for watcher in WATCHERS}
_STOCK = {watcher.name for watcher in WATCHERS if watcher.stock_drafts}


def is_mail(card: Card) -> bool:
    return card.action is not None and isinstance(kind_of(card.action), MailAction)


def may_rewrite(card: Card) -> bool:
    """Only a reply that began as stock words. What the user, a strategy or an agent wrote or asked for stays."""
    return card.status is CardStatus.WAITING and card.proposer in _STOCK and card.drafter != USER and is_mail(card)


def is_stock(card: Card) -> bool:
    """Whether its draft is a placeholder that nobody has written over."""
    offered = card.proposer in _STOCK or (bool(card.choices) and card.proposer in _WATCHERS)
    return offered and card.drafter in (None, STYLE) and card.envelope is not None


def mails_behind(db: Db, card: Card) -> list[Record]:
    """The mails that it cites, itself or through a claim."""
    cited = card.proposal.evidence
    quoting = claims.many(db, filter(IdKind.CLAIM.owns, cited)).values()
    ids = [*filter(IdKind.RECORD.owns, cited), *(quote.record for claim in quoting for quote in claim.sources)]
    return [record for record in records.many(db, ids).values() if record.mail]


def may_go_unread(card: Card) -> bool:
    """Whether `auto` covers its draft: it has none, or the background model wrote it in place of stock words."""
    return card.draft is None or (may_rewrite(card) and is_by_model(card))


def add(db: Db, card: Card, text: str, author: str, evidence: list[str]) -> None:
    """Unless the card has moved on meanwhile: a draft never replaces the user's own."""
    current = cards.find(db, card.id)
    if current and current.digest == card.digest and current.open and current.drafter != USER:
        _add(db, card, text, author, evidence)


def add_as_asked(db: Db, card: Card, how: str, text: str, author: str, evidence: list[str]) -> None:
    """The user asked for it, so it may follow a draft of their own. Their instruction is kept for any redraft."""
    current = cards.get(db, card.id)
    if not current.open or (current.drafter == USER and current.draft != card.draft):
        raise Refused("You ruled on the card or edited it while the model wrote, so its draft was not kept.")
    if how:
        versions.add(db, card.id, how, versions.INSTRUCTION)
    _add(db, card, text, author, evidence)


def _add(db: Db, card: Card, text: str, author: str, evidence: list[str]) -> None:
    cited = (*card.proposal.evidence, *evidence)
    versions.add(db, card.id, text, author, cited)
    cards.update(db, card.id, grounds=grounds(db, card.proposal, cited))
    if author != STYLE:
        cards.add_cause(db, occasion(cards.get(db, card.id)))


def occasion(card: Card) -> str:
    """A model drafts once for each: it changes with the mail to be answered, and with the facts under the draft."""
    return f"draft {card.id} {card.proposal.cause} {card.grounds}"


def is_by_model(card: Card) -> bool:
    return card.drafter not in (None, STYLE, USER)


def is_due(db: Db, card: Card) -> bool:
    """Whether it has stock words, or a model's draft of which the facts have since changed."""
    if not may_rewrite(card) or cards.cause_known(db, occasion(card)):
        return False
    relied_on = claims.many(db, filter(IdKind.CLAIM.owns, cards.cited(db, card.id))).values()
    shaken = any(claim.status is not Status.ACTIVE or claim.needs_review for claim in relied_on)
    return not is_by_model(card) or card.stale or shaken


def instruction(db: Db, card: Card) -> str:
    """The last that the user gave for it, if any."""
    given = [version.text for version in versions.of(db, card.id) if version.author == versions.INSTRUCTION]
    return given[-1] if given else ""


def examples(db: Db, hidden: Callable[[Db, list[str]], set[str]]) -> str:
    """The latest drafts that the user rewrote and then approved."""
    pairs = []
    for card in cards.edited(db, 3):
        if is_mail(card) and not hidden(db, [card.id]):
            offered = [version.text for version in versions.of(db, card.id) if version.author != USER]
            before = offered[-1] if offered else str(card.proposal.actions[0].payload.get("body"))
            sent = own_words(card.draft or "")
            pairs.append(f"Offered: {fenced(own_words(before), 400)}\nThey sent: {fenced(sent, 400)}")
    return "\n\n".join(pairs) or "None yet."


def to_restyle(db: Db) -> list[tuple[Card, str]]:
    """With no model, all that an edit can teach is how the user opens and closes a mail."""
    sent = next((card for card in cards.edited(db, 5) if is_mail(card)), None)
    theirs = own_words(sent.draft or "").split("\n\n") if sent else []
    if sent is None or len(theirs) < 3:
        return []
    opening = theirs[0].split()[0].rstrip(",") if theirs[0].endswith(",") and len(theirs[0].split()) <= 2 else None
    closing = theirs[-1] if _is_closing(theirs[-1]) else None
    restyled = []
    for card in cards.having(db, [CardStatus.WAITING]):
        frame = (card.draft or "").split("\n\n")
        # Only cards made since: one that was on screen at the edit must not change under the cursor.
        if may_rewrite(card) and card.drafter is None and card.created > sent.changed:
            greeting = frame[0].replace("Hi ", f"{opening} ", 1) if opening else frame[0]
            text = "\n\n".join([greeting, *frame[1:2], *([closing] if closing else frame[2:])])
            if text != card.draft and len(frame) <= 3:
                restyled.append((card, text))
    return restyled


def _is_closing(paragraph: str) -> bool:
    """Not a short last sentence, as in "See you at five.", which would be untrue in another mail."""
    is_sentence = paragraph.endswith((".", "!")) and len(paragraph.splitlines()[-1].split()) > 2
    return 0 < len(paragraph.split()) <= 5 and "?" not in paragraph and not is_sentence


def restyle(db: Db) -> None:
    for card, text in to_restyle(db):
        add(db, card, text, STYLE, [])
