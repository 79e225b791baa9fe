"""Rulings by key. A key takes effect on screen at once; the store follows, in the order of the keys."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from typing import Any

from textual.binding import Binding

from loomtui.domain.cards import DOUBTS, MAIL, Card, CardStatus, Mute
from loomtui.domain.errors import LoomError
from loomtui.domain.ids import IdKind
from loomtui.domain.text import count, inert, one_line
from loomtui.domain.times import moment
from loomtui.loom import Loom
from loomtui.tui.cards.dialogs import Later, Reason, snooze_time, which_choice
from loomtui.tui.cards.drawing import STANDINGS, evidence_blocks
from loomtui.tui.cards.editor import DraftEditor
from loomtui.tui.cards.mail_keys import MAIL_KEYS, MailBoard
from loomtui.tui.widgets.dialogs import Choose, Confirm, Dialog
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.work import attempt

_APP = "app"
_KEEP_SECONDS = 0.2
_ON_OPEN_CARDS = {"approve", "later", "skip", "reason", "mark", "shift"}


class CardsPane(MailBoard):
    BINDINGS = [
        Binding("a", "approve", "Approve", id="cards.approve"),
        Binding("Y", "answer(1)", "Yes", tooltip="Accept the change, or say that it is settled", id="cards.yes"),
        Binding("N", "answer(2)", "No", tooltip="Keep it as it is", id="cards.no"),
        Binding("c", "choose", "Choose", tooltip="The next of this card's choices", id="cards.choose"),
        Binding("e", "edit", "Edit", tooltip="Edit the draft", id="cards.edit"),
        Binding("e", "no_draft", show=False, id="cards.edit"),
        Binding("d", "draft", "Draft", tooltip="Have the model write it, as you say", id="cards.draft"),
        Binding("o", "everyone", "Sender/all", tooltip="Reply to the sender alone, or to all", id="cards.everyone"),
        Binding("l", "later", "Later", id="cards.later"),
        Binding("s", "skip", "Skip", id="cards.skip"),
        Binding("x", "archive", "Archive", tooltip="Archive its thread, and skip it", id="cards.archive"),
        Binding("t", "thread", "Thread", tooltip="Read the whole thread, to reply or forward", id="cards.thread"),
        Binding("u", "undo", "Undo", tooltip="Undo the last ruling; in the history, this card's", id="cards.undo"),
        Binding("n", "not_for_me", "Not for me", tooltip="Skip it, and teach the reader", id="cards.not_for_me"),
        Binding("dollar_sign", "toggle_tab('owed')", "Owed", tooltip="What is owed, or back", id="cards.owed"),
        Binding("i", "toggle_tab('inbox')", "Inbox", tooltip="All recent mail, or back", id="cards.inbox"),
        Binding("greater_than_sign", "shift(1)", "Raise it", show=False, id="cards.raise"),
        Binding("less_than_sign", "shift(-1)", "Lower it", show=False, id="cards.lower"),
        Binding("exclamation_mark", "important", "Mark its sender as important", show=False, id="cards.important"),
        Binding("h", "toggle_tab('history')", "History", tooltip="History and receipts, or back", id="cards.history"),
        Binding("r", "reason", "Skip with a reason", show=False, id="cards.reason"),
        Binding("space", "mark", "Mark", tooltip="Mark it, to rule on several at once", id="cards.mark"),
        Binding("m", "mute", "Mute", tooltip="Mute its sender or its type", show=False, id="cards.mute"),
        Binding("ctrl+o", "edit(True)", "Edit the draft in $EDITOR", show=False, id="cards.editor"),
        Binding("ctrl+t", "envelope", "Edit To, Cc, subject and files", show=False, id="cards.envelope"),
        Binding("f", "forward", "Forward its mail", show=False, id="cards.forward"),
        Binding("y", "copy", "Copy the draft or the title", show=False, id="cards.copy"),
        Binding("b", "toggle_tab('briefs')", "Briefs", tooltip="Briefs, or back", show=False, id="cards.briefs"),
        Binding("right_square_bracket", "tab(1)", "Next tab", show=False, id="cards.next_tab"),
        Binding("left_square_bracket", "tab(-1)", "Previous tab", show=False, id="cards.previous_tab"),
        Binding("J", "scroll_card(1)", "Scroll the card down", show=False, id="cards.scroll_down"),
        Binding("K", "scroll_card(-1)", "Scroll the card up", show=False, id="cards.scroll_up"),
        Binding("escape", "back", "Back", tooltip="Back, or clear the marks", show=False, id="cards.back"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._in_order = asyncio.Lock()
        self._unstored: set[asyncio.Task[None]] = set()
        self._ruled: list[list[str] | Mute] = []  # each keystroke's cards or mute, for undo
        self._editing: Card | None = None
        self._unsaved: dict[str, str] = {}
        self._edited: dict[str, str] = {}  # a card's digest before the user's edit -> after it

    async def reload(self, *, at: str | None = None) -> None:
        if not self._loaded:
            self._unsaved = await self.loom.cards.unsaved()
        await super().reload(at=at)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        card = self.card
        if self._editing:
            return False
        if action in _ON_OPEN_CARDS:
            return bool(card and card.open)
        if action == "draft":
            return self.can_draft
        if action == "answer":
            return bool(card and card.open and card.proposer == DOUBTS)
        if action == "not_for_me":
            return bool(card and card.open and card.proposer == MAIL)
        if action == "important":
            return bool(card and "@" in (card.sender or ""))
        if action == "undo":
            return self.tab not in ("owed", "inbox")
        if action in MAIL_KEYS:
            return self.mail_key_applies(action)
        if action == "choose":
            return bool(card and card.open and card.choices)
        if action in ("edit", "no_draft"):
            return bool(card and card.open and (card.draft is not None) == (action == "edit"))
        return card is not None if action in ("mute", "copy") else True

    def action_approve(self) -> None:
        if not (cards := self._targets()):
            return
        card = cards[0]
        if len(cards) > 1:
            plain = [one for one in cards if not (one.explicit or one.stale or one.choices or self.is_stock(one))]
            if plain:
                self._approve(plain)
            if len(plain) < len(cards):
                self.notify(f"{count(len(cards) - len(plain), 'marked card')} must be approved singly.")
        elif card.stale:
            self.triage.cards[card.id] = replace(card, stale=False)
            self.triage.looked[card.id] = card.digest
            self.triage.surprise()
            self._queue(self._look(card))
            self.say(f"It has changed. Read it, then press {key_for(self, 'cards.approve')} again.", "$warning")
            self.paint()
        elif card.choices and self.triage.choice_of(card) is None:
            self.app.push_screen(which_choice(card), lambda number: self._approve_choice(card, number))
        elif card.explicit and not self.is_stock(card):
            choice = self.triage.choice_of(card)
            label = f"{card.choices[choice - 1].label}\n" if choice else ""
            question = Confirm(
                "This needs your explicit word", f"{card.title}\n\n{label}It will {card.wording(choice).will}."
            )
            self.app.push_screen(question, lambda yes: self._approve(cards) if yes else None)
        else:
            self._approve(cards)

    def _approve_choice(self, card: Card, number: str | None) -> None:
        if number:
            self.triage.choices[card.id] = int(number)
            self._approve([card])

    def action_choose(self) -> None:
        if card := self.card:
            self.triage.choices[card.id] = (self.triage.choice_of(card) or 0) % len(card.choices) + 1
            self.show_card(keep_place=True)

    def action_answer(self, choice: int) -> None:
        """One key for a card that asks yes or no. The key itself is the explicit word."""
        if (card := self.card) and card in self._targets() and not card.stale:
            self._approve_choice(card, str(choice))
        elif card and card.stale:
            self.action_approve()

    def action_not_for_me(self) -> None:
        self._rule(self._targets(), "Not for you:", lambda card: self.loom.cards.not_for_me(card.id, channel=_APP))

    def action_shift(self, steps: int) -> None:
        async def shift(card: Card) -> None:
            moved = await self.loom.cards.shift(card.id, steps, channel=_APP)
            self.say(f"{'Raised' if steps > 0 else 'Lowered'} {_named([moved])}.")
            self.version += 1
            self.triage.settle()
            await self.reload(at=card.id)

        if self.card:
            self._queue(shift(self.card))

    def action_important(self) -> None:
        async def toggle(address: str) -> None:
            on = await self.loom.inbox.toggle_important(address, channel=_APP)
            self.say(f"{address} is {'now' if on else 'no longer'} marked as important.")

        if self.card and self.card.sender:
            self._queue(toggle(self.card.sender))

    def action_skip(self) -> None:
        self._rule(self._targets(), "Skipped", lambda card: self.loom.cards.skip(card.id, channel=_APP))

    def action_reason(self) -> None:
        def skip(answer: tuple[str, str] | None) -> None:
            if answer:
                reason, corrects = answer[0], answer[1] or None
                done = "Corrected it, and skipped" if corrects else "Skipped"
                self._rule(cards, done, lambda c: self.loom.cards.skip(c.id, reason, corrects=corrects, channel=_APP))

        if cards := self._targets():
            claims = [one for one in self.evidence_of(cards[0]) if IdKind.CLAIM.owns(one.id) and len(cards) == 1]
            self.app.push_screen(Reason(_named(cards), claims), skip)

    def action_later(self) -> None:
        def snooze(answer: tuple[str, str] | None) -> None:
            if answer:
                until = snooze_time(answer[0] or answer[1], now)
                done = f"Back on {moment(until, now)}:"
                self._rule(cards, done, lambda card: self.loom.cards.later(card.id, until, channel=_APP))

        now = self.loom.settings.clock.now()
        if cards := self._targets():
            self.app.push_screen(Later(_named(cards), now), snooze)

    def action_mark(self) -> None:
        if self.tab == "waiting" and (card := self.card):
            self.triage.touch()
            self.triage.marked ^= {card.id}
            self.list.action_move(1)
            self.paint()
            self.say(f"{len(self.triage.marked)} marked. A ruling applies to them all." if self.triage.marked else "")

    def action_undo(self) -> None:
        if mute := self.mute:
            self._queue(self._set_mute(mute.field, mute.value, on=False))
        else:
            self._queue(self._undo([self.card.id] if self.tab == "history" and self.card else None))

    def action_mute(self) -> None:
        def mute(field: str | None) -> None:
            if field and card:
                self._queue(self._set_mute(field, (card.sender or "") if field == "sender" else card.type, on=True))

        if card := self.card:
            choices = {"sender": f"Cards from {card.sender}"} if card.sender else {}
            note = "They stay out of the list until you lift this, in the muted tab."
            self.app.push_screen(Choose("Mute", choices | {"type": f"All {card.type} cards"}, note), mute)

    def action_copy(self) -> None:
        if card := self.card:
            self.app.copy_to_clipboard(inert(card.draft or card.title))
            self.say("Copied to the terminal's clipboard.")

    def action_edit(self, outside: bool = False) -> None:
        if card := self.card:
            self._editing = card
            self._edited.pop(card.digest, None)
            self.editor.begin(card, self._unsaved.pop(card.id, card.draft or ""))
            self.add_class("-editing")
            self.details.show(list(evidence_blocks(self.evidence_of(card), self.loom.settings.clock.now(), full=True)))
            self.say("")
            self.enter()
            if outside:
                self.editor.action_outside()

    def edit_item(self, id: str) -> None:
        async def edit() -> None:
            await self._go_to(id)
            if self.card and self.card.id == id and self.check_action("edit", ()):
                self.action_edit()

        attempt(self, edit())

    def action_no_draft(self) -> None:
        """A dialog, so that a reply typed right behind the key is not taken for rulings."""
        self.app.push_screen(Dialog[None]("Nothing to edit", "This card has no draft."))

    def on_text_area_changed(self) -> None:
        async def keep_soon() -> None:
            await asyncio.sleep(_KEEP_SECONDS)
            if self._editing:
                self._queue(self._keep(self._editing, self.editor.text))

        attempt(self, keep_soon(), only="keep")

    async def _keep(self, card: Card, text: str) -> None:
        await self.loom.cards.keep_unsaved(card, None if text == inert(card.draft or "") else text)

    def on_draft_editor_finished(self, event: DraftEditor.Finished) -> None:
        event.stop()
        card, self._editing = self._editing, None
        self.remove_class("-editing")
        self.enter()
        if card:
            self._queue(self._keep(card, event.text))
            if event.save:
                self.drafted.add(card.id)
        if card and event.text != card.draft:
            if event.save:
                self._queue(self._save(card, event.text))
                return  # Until it is stored, the card would show the draft from before.
            self._unsaved[card.id] = event.text
            self.say(f"Not saved. {key_for(self, 'cards.edit')} picks it up again.", "$warning")
        self.show_card()

    def action_archive(self) -> None:
        self._rule(self._targets(), "Archived", lambda card: self.loom.cards.archive(card.id, channel=_APP))

    def action_everyone(self) -> None:
        async def toggle(card: Card) -> None:
            self._readdressed(card, await self.loom.mail.toggle_everyone(card.id, channel=_APP))

        if self.card:
            self._queue(toggle(self.card))

    def action_envelope(self) -> None:
        from loomtui.tui.mail.fields import envelope_form

        if card := self._editing or self.card:
            self.app.push_screen(envelope_form(self.loom, card), lambda new: self._readdressed(card, new))

    def on_draft_editor_envelope_requested(self) -> None:
        self.action_envelope()

    def _readdressed(self, card: Card, new: Card | None) -> None:
        latest = self._edited.get(card.digest, card.digest)
        if new is None or new.envelope is None or latest in (new.digest, "unsaved"):
            return
        if self._editing:
            self._editing = new
            self.editor.show_recipients(new)
        self._show_edit(card, new, f"{new.envelope.recipients}.")

    def _targets(self) -> list[Card]:
        """The cards that this keystroke is meant for."""
        if self.triage.surprised:
            self.say("This card has only just appeared or changed, so that key was ignored.", "$warning")
            return []
        marked = [self.triage.cards[id] for id in self.triage.rows if id in self.triage.marked]
        return marked if marked and self.tab == "waiting" else [self.card] if self.card else []

    def _queue(self, work: Coroutine[Any, Any, None]) -> None:
        async def in_turn() -> None:
            async with self._in_order:
                await work

        async def reported() -> None:
            await asyncio.shield(task)

        # Not a worker: those are cancelled on quitting, and a ruling that has left the screen must be stored.
        task = asyncio.create_task(in_turn())
        self._unstored.add(task)
        task.add_done_callback(self._unstored.discard)
        attempt(self, reported())

    async def on_unmount(self) -> None:
        await asyncio.gather(*self._unstored, return_exceptions=True)
        if self._editing:
            with suppress(LoomError):
                await self._keep(self._editing, self.editor.text)

    def _approve(self, cards: list[Card]) -> None:
        if unsaved := next((card for card in cards if card.id in self._unsaved), None):
            self.say(
                f"You have an unsaved edit of {_named([unsaved])}. {key_for(self, 'cards.edit')} opens it.", "$warning"
            )
            return

        if self.is_stock(cards[0]):
            self.action_edit()
            return

        async def approve(card: Card) -> Card:
            # The user's own edit may have been stored between the keystroke and now.
            seen, choice = self._edited.get(card.digest, card.digest), self.triage.choices.get(card.id)
            return await self.loom.cards.approve(card.id, choice=choice, seen=seen, channel=_APP, wait=False)

        self._rule(cards, "Approved", approve)

    def _rule(self, cards: list[Card], done: str, ruling: Callable[[Card], Awaitable[Card]]) -> None:
        if not cards:
            return
        ids = {card.id for card in cards}
        self.triage.touch()
        self.triage.leaving |= ids
        self.triage.marked -= ids
        self.paint()
        self._queue(self._store(cards, done, ruling))

    async def _store(self, cards: list[Card], done: str, ruling: Callable[[Card], Awaitable[Card]]) -> None:
        ruled: list[Card] = []
        for card in cards:
            try:
                ruled.append(await ruling(card))
                self.triage.cards.pop(card.id, None)
            except LoomError as error:
                self.notify(str(error), severity="error", timeout=10)
            self.version += 1
            self.triage.leaving.discard(card.id)
        if ruled:
            self._ruled.append([card.id for card in ruled])
            wait = max(
                (card.until - self.loom.settings.clock.now()).total_seconds() if card.until else 0 for card in ruled
            )
            soon = f" Going out in {wait:.0f} s." if ruled[0].pending and wait > 0 else ""
            gone = any(card.status is CardStatus.APPROVED and card.until for card in ruled) and wait <= 0
            undo = "" if gone else f" {key_for(self, 'cards.undo')} undoes it."
            self.say(f"{done} {_named(ruled)}.{soon}{undo}")
        for card in ruled:
            if card.pending or card.receipt:
                attempt(self, self._report(card, self.moves))
        if len(ruled) < len(cards):
            await self.reload()

    async def _report(self, card: Card, moves: int) -> None:
        card = await self.loom.cards.settled(card.id)
        if receipt := card.receipt:
            words = f"{receipt.outcome.capitalize()}: {receipt.detail}"
            latest = self._ruled and isinstance(last := self._ruled[-1], list) and card.id in last
            if latest and moves == self.moves and not self._editing:
                self.say(f"{_named([card])}\n{words}", STANDINGS[receipt.outcome], fades=True)
            elif latest and receipt.outcome == "verified":
                self.notify(words, title=card.title)
            if receipt.outcome != "verified":
                self.notify(f"{words} {receipt.recovery or ''}", title=card.title, severity="error", timeout=15)

    async def _undo(self, ids: list[str] | None) -> None:
        last = ids or (self._ruled[-1] if self._ruled else None)
        if isinstance(last, Mute):
            await self._set_mute(last.field, last.value, on=False)
            return
        if (ids := last) is None:
            self.say(f"Nothing to undo here. Earlier rulings are in the history ({key_for(self, 'cards.history')}).")
            return
        latest = next((batch for batch in reversed(self._ruled) if isinstance(batch, list) and ids[0] in batch), [])
        undone = []
        for id in list(ids):
            if id in latest:
                latest.remove(id)
            try:
                undone.append(await self.loom.cards.undo(id, channel=_APP))
            except LoomError as error:
                self.notify(str(error), severity="error", timeout=10)
        self._ruled = [batch for batch in self._ruled if batch]
        self._edited.clear()
        self.drafted -= {card.id for card in undone}
        self.version += 1
        if undone:
            self.say(f"Undone: {_named(undone)}.")
            self.triage.settle()
            await self.reload(at=undone[0].id)

    async def _save(self, card: Card, text: str) -> None:
        try:
            saved = await self.loom.cards.edit(card.id, text, channel=_APP)
        except LoomError:
            self._unsaved[card.id] = text
            self._edited[card.digest] = "unsaved"  # An approval typed right behind it must not send the old draft.
            self.show_card()
            raise
        self.triage.choices.pop(card.id, None)
        self._show_edit(card, saved, f"Saved your draft of {_named([card])}. It waits for your approval.")

    def _show_edit(self, card: Card, saved: Card, words: str) -> None:
        # Keys that were typed ahead may have seen the card before any of the user's edits, or between two.
        previous = self._edited.get(card.digest, card.digest)
        earlier = [digest for digest, after in self._edited.items() if after == previous]
        self._edited |= dict.fromkeys([*earlier, previous, card.digest, saved.digest], saved.digest)
        self._ruled.append([card.id])
        self.version += 1
        if card.id in self.triage.cards:
            self.triage.cards[card.id] = saved
        self.say(words)
        self.paint()
        self.show_card()

    async def _look(self, card: Card) -> None:
        try:
            await self.loom.cards.look(card.id, card.digest)
        finally:
            self.triage.looked.pop(card.id, None)
            self.version += 1

    async def _set_mute(self, field: str, value: str, *, on: bool) -> None:
        authority = self.loom.authority
        self._ruled = [
            one for one in self._ruled if not (isinstance(one, Mute) and (one.field, one.value) == (field, value))
        ]
        await (authority.mute if on else authority.unmute)(field, value, channel=_APP)
        if on:
            self._ruled.append(Mute(field, value, self.loom.settings.clock.now()))
        undo = f"{key_for(self, 'cards.undo')} undoes it, and so does the muted tab."
        self.say(f"Muted {value}. {undo}" if on else f"{value} is no longer muted.")
        await self.reload(at="")


def _named(cards: list[Card]) -> str:
    return f"“{one_line(cards[0].title, 40)}”" if len(cards) == 1 else count(len(cards), "card")
