"""What a finished action leaves behind: its receipt, and new facts, open items and blockers in memory."""

from contextlib import suppress
from datetime import timedelta

from loomtui.domain.actions import Effect, Outcome, Receipt
from loomtui.domain.authority import CLASSES
from loomtui.domain.cards import Card, CardStatus
from loomtui.domain.claims import Basis, Kind, Statement
from loomtui.domain.errors import LoomError
from loomtui.domain.goals import TaskState
from loomtui.domain.records import Voice
from loomtui.domain.text import one_line
from loomtui.memory import stating
from loomtui.runtime.goals import tree
from loomtui.settings.sections.loop import LoopConfig
from loomtui.store import audit, cards, intents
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
    with suppress(LoomError):  # The receipt must be kept even if the task has gone meanwhile.
        if card.proposal.task:
            _move_task(db, card.proposal.task, card, intent, receipt, config)
        if not failed and intent.action.connector and CLASSES[intent.action.kind].effect is Effect.OUTBOUND:
            _remember(db, card, intent, receipt)


def _move_task(db: Db, task: str, card: Card, intent: Intent, receipt: Receipt, config: LoopConfig) -> None:
    action = intent.action
    if receipt.outcome is Outcome.FAILED:
        if card.type != "follow-up":  # That task still waits for its reply.
            tree.mark(db, task, TaskState.BLOCKED, reason=f"{action.kind} failed on card {card.id}")
    elif action.kind == "mail.send":
        follow_up = db.now + timedelta(days=config.follow_up_days)
        tree.mark(db, task, TaskState.WAITING, reply_from=action.target.lower(), until=follow_up)
    elif action.kind == "mail.draft":
        tree.mark(db, task, TaskState.WAITING, reply_from=action.target.lower(), reason="once you send the saved draft")


def _remember(db: Db, card: Card, intent: Intent, receipt: Receipt) -> None:
    """These name the card and quote nothing, so that forgetting a mail leaves no copy of it here."""
    what = f"{intent.action.kind} to {one_line(intent.action.target, 80)} (card {card.id})"
    if receipt.outcome is Outcome.VERIFIED:
        text, kind, basis = f"Done and verified: {what}.", Kind.EVENT, Basis.FACT
    else:
        text, kind, basis = f"Check that {what} arrived; it could not be verified.", Kind.TASK, Basis.INFERENCE
    stating.state(db, Statement(text=text, voice=Voice.OUTSIDE, kind=kind, basis=basis, author=AUTHOR))
