"""The cards service. Whatever reads or rules on a card first brings it up to date, whoever changed its cause."""

import asyncio
import builtins
from collections.abc import Callable, Iterable
from contextlib import aclosing, suppress
from dataclasses import replace
from datetime import datetime, timedelta

from loomtui.actions.executor import Executor
from loomtui.actions.gate import Gate, Router
from loomtui.cards import archiving, card_writer, rulings, upkeep
from loomtui.cards.drafts import add as add_draft
from loomtui.cards.watchers.table import WATCHERS
from loomtui.cards.watchers.watcher import Scope
from loomtui.domain.actions import Outcome
from loomtui.domain.cards import GROUP, Card, CardStatus, Evidence, Proposal, Ruling, Version
from loomtui.domain.errors import BadInput, LoomError, Refused
from loomtui.domain.letters import Envelope
from loomtui.domain.runs import RunEntry
from loomtui.domain.triage import StrategyVerdict
from loomtui.memory import evidence
from loomtui.memory.ledger import Ledger
from loomtui.settings.bug_log import note_bug
from loomtui.settings.settings import Settings
from loomtui.store import cards, intents, unsaved, versions, watching
from loomtui.store.db import Db, to_json
from loomtui.store.store import Store

_MAX_PROPOSAL = 1_000_000
_RESERVED = {GROUP, card_writer.USER, *(watcher.name for watcher in WATCHERS)}
_HOLDING_OTHERS = {watcher.name for watcher in WATCHERS if watcher.holds_others}


class Cards:
    """`channel` says where a ruling was made: app, command or script. It goes in the audit log."""

    def __init__(self, settings: Settings, store: Store, ledger: Ledger, gate: Gate, executor: Executor) -> None:
        self._settings = settings
        self._store = store
        self._ledger = ledger
        self._gate = gate
        self._executor = executor
        self._checked: object = None

    async def refresh(
        self, run: RunEntry | None = None, *, new: bool = False, ruled: dict[str, StrategyVerdict] | None = None
    ) -> builtins.list[Proposal]:
        """With a tick's `run`, or `new`, it also looks for new mail and events. Returns the proposals that are new.

        `ruled` holds the strategies' verdicts in a dry run, which stores none.
        """
        await self._ledger.catch_up()
        scope = Scope(self._settings, self._gate, ticking=new or run is not None, run=run.id if run else None)
        if run and run.dry:
            scope.unsaved = ruled or {}
            return await self._store.read(lambda db: [s.makes for s in upkeep.due(db, WATCHERS, scope) if s.makes])
        made = await self._store.write(_catch_up, scope) if await self._store.read(self._behind, scope) else []
        if run and scope.failures:
            verdicts = [note_bug(self._settings, f"cards for {name}", error) for name, error in scope.failures.items()]
            raise LoomError(f"No cards could be made for: {', '.join(scope.failures)}. {verdicts[0]}")
        return made

    async def list(self, *, every_status: bool = False) -> builtins.list[Card]:
        """The waiting cards, most urgent first; with `every_status`, then all the others."""
        await self.refresh()
        return await self._store.read(_listed, _everything if every_status else upkeep.waiting)

    async def history(self, limit: int = 200) -> builtins.list[Card]:
        """Ruled, snoozed, muted and closed cards, the latest first."""
        await self.refresh()
        return await self._store.read(_listed, lambda db: cards.history(db, limit))

    async def pending(self) -> builtins.list[Card]:
        """Approved, and not done yet. Quitting should warn of these."""
        ids = [intent.card for intent in await self._store.read(intents.unfinished) if intent.card]
        return [await self._store.read(_one, id) for id in ids]

    async def get(self, id: str) -> Card:
        await self.refresh()
        return await self._store.read(_one, id)

    async def many(self, ids: Iterable[str]) -> dict[str, Card]:
        """Those that exist, as they are stored."""
        return {card.id: card for card in await self._store.read(_listed, lambda db: [*cards.many(db, ids).values()])}

    async def look(self, id: str, seen: str | None = None) -> Card:
        """`get`, for showing it to the user in full. A stale card can be approved after this."""
        card = await self.get(id)
        if card.stale and seen in (None, card.digest):
            await self._store.write(_looked_at, card)
        return card

    async def evidence(self, card: Card) -> builtins.list[Evidence]:
        return await self._store.read(evidence.look_up, card.evidence[:50])

    async def drafts(self, id: str) -> builtins.list[Version]:
        return await self._store.read(versions.of, id)

    async def rulings(self, id: str) -> builtins.list[Ruling]:
        return await self._store.read(cards.rulings_of, id)

    async def propose(
        self, proposal: Proposal, *, run: RunEntry | None = None, proposer: str = "script"
    ) -> Card | None:
        """The card for this cause, new or not; none if it was forgotten. Anyone may propose: it grants nothing."""
        if run and run.dry:
            raise Refused("This is a dry run, which makes no cards.")
        try:
            size = len(to_json(proposal))
        except (UnicodeError, TypeError):
            raise BadInput("A card holds only valid text and JSON values.") from None
        if not proposal.title.strip() or size > _MAX_PROPOSAL:
            raise BadInput(f"A card needs a title, and holds at most {_MAX_PROPOSAL:,} characters.")
        proposer = f"{proposer} (outside)" if proposer in _RESERVED else proposer
        card = await self._store.write(
            card_writer.file_from_outside, self._gate, proposal, proposer, run.id if run else None
        )
        return card and await self._store.read(card_writer.worded, card)

    def router(self) -> Router:
        return Router(self._gate)

    async def file_own(self, make: Callable[[Db, Router], Proposal]) -> Card:
        """A card for something that the user has asked for themself, such as a mail that they wrote."""

        def file(db: Db) -> Card:
            card = card_writer.file_from_outside(db, self._gate, make(db, self.router()), card_writer.USER, None)
            assert card  # Its cause is new.
            return card_writer.worded(db, card)

        return await self._store.write(file)

    async def approve(
        self, id: str, *, choice: int | None = None, seen: str | None = None, channel: str = "script", wait: bool = True
    ) -> Card:
        """`seen` is the digest of the card as it was shown. With `wait`, returns once there is a receipt."""
        await self.refresh()
        window = timedelta(seconds=0 if self._settings.clock.stopped else self._settings.config.loop.undo_seconds)
        intent = await self._store.write(
            rulings.approve, id, self._gate, choice=choice, seen=seen, window=window, channel=channel
        )
        if intent:
            self._executor.start(intent)
        return await (self.settled(id) if wait else self._store.read(_one, id))

    async def edit(self, id: str, text: str, *, channel: str = "script") -> Card:
        """Replaces the draft. The card still waits for approval."""
        await self.refresh()
        await self._store.write(rulings.edit, id, text, channel)
        return await self._store.read(_one, id)

    async def readdress(self, id: str, envelope: Envelope, *, channel: str = "script") -> Card:
        """Replaces the recipients, subject and attachments of its mail. The card still waits for approval."""
        await self._store.write(rulings.readdress, id, self._gate, envelope.checked(), channel)
        return await self._store.read(_one, id)

    async def archive(self, id: str, *, channel: str = "script") -> Card:
        """Moves its mail out of the inbox, and skips it. Undoing that brings both back."""
        action, mails = await self._store.read(archiving.action_for, self.router(), id)
        number = await self._store.write(rulings.archive, id, action, mails, channel)
        self._checked = None
        receipt = await self._executor.receipt_of(number)
        if receipt.outcome is Outcome.FAILED:
            await self._store.write(rulings.undo, await self._store.read(rulings.last, id), channel, reverted=False)
            raise LoomError(f"It was not archived. {receipt.detail}")
        return replace(await self._store.read(_one, id), note=receipt.detail)

    async def offer_draft(self, id: str, text: str, author: str) -> None:
        """A draft that is not the user's own. It never takes the place of one that is."""
        await self._store.write(lambda db: add_draft(db, cards.get(db, id), text, author, []))

    async def keep_unsaved(self, card: Card, text: str | None) -> None:
        """An edit under way, which is no ruling and which Approve never sends. `None` drops it."""
        await self._store.jot(unsaved.put, card.id, text, card.evidence)

    async def unsaved(self) -> dict[str, str]:
        """Those edits, by card. One whose card is no longer open is dropped."""
        return await self._store.jot(_still_unsaved) if await self._store.read(unsaved.every) else {}

    async def later(self, id: str, until: datetime, *, channel: str = "script") -> Card:
        await self._store.write(rulings.later, id, until, channel)
        return await self._store.read(_one, id)

    async def skip(
        self, id: str, reason: str | None = None, *, corrects: str | None = None, channel: str = "script"
    ) -> Card:
        """Skipping and snoozing do nothing that a change elsewhere could make wrong, so they need no refresh."""
        author = self._settings.config.me.name or None
        await self._store.write(rulings.skip, id, reason=reason, corrects=corrects, author=author, channel=channel)
        card = await self._store.read(_one, id)
        if card.group or card.proposer in _HOLDING_OTHERS:
            self._checked = None  # Its group shrinks, or the plan that it held back can show.
        return card

    async def not_for_me(self, id: str, *, channel: str = "script") -> Card:
        """Skips a mail's card, and teaches the reader that such mail does not need the user."""
        await self._store.write(rulings.not_for_me, id, channel)
        return await self._store.read(_one, id)

    async def shift(self, id: str, steps: int, *, channel: str = "script") -> Card:
        """Raises its priority by so many steps, or with a negative number lowers it."""
        await self._store.write(rulings.shift, id, steps, channel)
        return await self._store.read(_one, id)

    async def undo(self, id: str, *, channel: str = "script") -> Card:
        """Takes back the card's last ruling, and whatever it changed inside loomtui."""
        ruling = await self._store.read(rulings.last, id)
        card = await self._store.read(_one, id)
        intent = await self._store.read(intents.of_card, id)
        reverted = False
        if card.status is CardStatus.APPROVED and intent and intent.state != intents.UNDONE:
            reverted = await self._executor.take_back(intent)
        if (number := rulings.archiving_of(ruling)) and (archived := await self._store.read(intents.find, number)):
            await self._executor.take_back(archived)
        await self._store.write(rulings.undo, ruling, channel, reverted=reverted)
        return await self.get(id)

    async def withdraw(self, id: str, reason: str) -> None:
        """For a proposer that no longer waits for its answer."""

        def close_if_open(db: Db) -> None:
            if (card := cards.find(db, id)) and card.open:
                upkeep.close(db, id, reason)

        await self._store.write(close_if_open)

    async def wait(self, id: str) -> Card:
        """Returns once the card no longer waits, and any action of it has a receipt. Snoozing ends the wait too."""
        return await self._until(id, ruled=True)

    async def settled(self, id: str) -> Card:
        """Returns once an approved action has its receipt, or was undone."""
        return await self._until(id, ruled=False)

    async def _until(self, id: str, *, ruled: bool) -> Card:
        while True:
            with suppress(TimeoutError):
                # The process that was acting may have died, which no commit announces.
                async with asyncio.timeout(5), aclosing(self._store.changes()) as changes:
                    async for _ in changes:
                        card = await self._store.read(_one, id)
                        if not card.pending and not (ruled and card.status is CardStatus.WAITING):
                            return card
            await self._executor.resume()

    def _behind(self, db: Db, scope: Scope) -> bool:
        state = (watching.marks(db), watching.last_upset(db), db.now.timestamp() // 30, scope.config)
        if state == self._checked and not scope.ticking:
            return False
        behind = any(upkeep.due(db, WATCHERS, scope))
        self._checked = None if behind else state
        return behind


def _one(db: Db, id: str) -> Card:
    return card_writer.worded(db, cards.get(db, id))


def _listed(db: Db, query: Callable[[Db], list[Card]]) -> list[Card]:
    return [card_writer.worded(db, card) for card in query(db)]


def _catch_up(db: Db, scope: Scope) -> list[Proposal]:
    made = []
    for step in upkeep.due(db, WATCHERS, scope):
        step.apply(db)
        if step.makes:
            made.append(step.makes)
    return made


def _everything(db: Db) -> list[Card]:
    first = {card.id: card for card in upkeep.waiting(db)}
    return [*first.values(), *(card for card in cards.having(db, CardStatus) if card.id not in first)]


def _still_unsaved(db: Db) -> dict[str, str]:
    for id in unsaved.every(db):
        if not ((card := cards.find(db, id)) and card.open):
            unsaved.put(db, id, None)
    return unsaved.every(db)


def _looked_at(db: Db, shown: Card) -> None:
    if cards.get(db, shown.id).digest == shown.digest:
        cards.update(db, shown.id, stale=False)
