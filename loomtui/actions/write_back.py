"""What a finished action leaves behind: its receipt, and new facts, open items and blockers in memory."""

from contextlib import suppress

from loomtui.actions.catalog import kind_of
from loomtui.domain.actions import Effect, Outcome, Receipt
from loomtui.domain.cards import Card, CardStatus
from loomtui.domain.claims import Basis, Kind, Statement
from loomtui.domain.errors import LoomError
from loomtui.domain.goals import TaskState
from loomtui.domain.records import Voice
from loomtui.domain.times import day
from loomtui.memory import stating
from loomtui.memory.goals import tree
from loomtui.settings.sections.loop import LoopConfig
from loomtui.store import audit, cards, claims, goals, intents
from loomtui.store.db import Db
from loomtui.store.intents import Intent

AUTHOR = "loomtui"


def write_back(db: Db, intent: Intent, receipt: Receipt, config: LoopConfig) -> None:
    intents.finish(db, intent.number, receipt)
    detail = {"kind": intent.action.kind, "action": db.keyed_hash(intent.action.digest).hex()}
    audit.append(db, db.now, f"action.{receipt.outcome}", AUTHOR, intent.card or intent.run, detail)
    if not intent.card or (card := cards.find(db, intent.card)) is None:
        return
    failed = receipt.outcome is Outcome.FAILED
    cards.update(db, card.id, status=CardStatus.FAILED if failed else CardStatus.APPROVED, until=None)
    kind = kind_of(intent.action)
    with suppress(LoomError):  # The receipt must be kept even if the task has gone meanwhile.
        if failed:
            _block_task(db, card, intent)
            return
        kind.follow_up(db, card, config)
        if intent.action.connector and kind.effect is Effect.OUTBOUND:
            _remember(db, card, intent, receipt)


def ask_again(db: Db, intent: Intent) -> None:
    """Puts an approval that was never carried out before the user once more."""
    if intents.find(db, intent.number) != intent:
        return
    intents.undo(db, intent)
    audit.append(db, db.now, "action.lapsed", AUTHOR, intent.card or intent.run)
    if intent.card:
        note = f"You approved this on {day(intent.not_before, db.now)}, but it never went out. Do you still want it to?"
        cards.update(db, intent.card, status=CardStatus.WAITING, until=None, note=note)


def _block_task(db: Db, card: Card, intent: Intent) -> None:
    if not card.proposal.task:
        return
    mark = goals.marks(db).get(claims.get(db, card.proposal.task).topic)
    if not (mark and mark.reply_from):  # A task whose reminder failed still waits for its reply.
        tree.mark(db, card.proposal.task, TaskState.BLOCKED, reason=f"{kind_of(intent.action).deed()} failed")


def _remember(db: Db, card: Card, intent: Intent, receipt: Receipt) -> None:
    """These name the card and quote nothing, so that forgetting a mail leaves no copy of it here."""
    what = f"{kind_of(intent.action).deed()} [{card.id}]"
    if receipt.outcome is Outcome.VERIFIED:
        text, kind, basis = f"{what[:1].upper()}{what[1:]} went out", Kind.EVENT, Basis.FACT
    else:
        text, kind, basis = f"Check that {what} arrived; it could not be verified.", Kind.TASK, Basis.INFERENCE
    stating.state(db, Statement(text=text, voice=Voice.OUTSIDE, kind=kind, basis=basis, author=AUTHOR))
