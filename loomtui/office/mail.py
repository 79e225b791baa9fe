"""The mail service: writing, replying and forwarding, and reading a whole thread."""

import asyncio
import secrets
from dataclasses import replace
from typing import Any

from loomtui.actions.gate import Router
from loomtui.cards import drafts, rulings
from loomtui.cards.cards import Cards
from loomtui.connectors.mail import attachments
from loomtui.domain import letters
from loomtui.domain.cards import Card, CardStatus, Proposal
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.ids import IdKind
from loomtui.domain.letters import Envelope
from loomtui.domain.records import Record
from loomtui.domain.text import storable
from loomtui.settings.settings import Settings
from loomtui.store import cards, records
from loomtui.store.db import Db
from loomtui.store.store import Store

_IN_A_THREAD = ("mail", "quoted", "forwarded")


class Post:
    """`write`, `reply` and `forward` each give a card. Nothing is sent until that is approved."""

    def __init__(self, settings: Settings, store: Store, cards: Cards) -> None:
        self._settings = settings
        self._store = store
        self._cards = cards

    async def get(self, id: str) -> Record:
        """By the id of its record, or of a card that rests on it."""
        return await self._store.read(_mail, id)

    async def thread(self, id: str) -> list[Record]:
        """The mail with all before and after it, oldest first. A mail that is known only as a quotation counts."""
        mail = await self.get(id)
        found = await self._store.read(records.in_thread, mail.thread) if mail.thread else []
        return [record for record in found if record.kind in _IN_A_THREAD] or [mail]

    async def reply_envelope(self, id: str, *, sender_only: bool = False) -> Envelope:
        """Whom a reply goes to, unless the user says otherwise."""
        return letters.reply_envelope(await self.get(id), self._settings.config.me.owns, sender_only=sender_only)

    async def write(self, envelope: Envelope, text: str) -> Card:
        return await self._card(await _checked(envelope), _draft(text), "You wrote this mail.")

    async def reply(self, id: str, text: str, envelope: Envelope | None = None, *, channel: str = "script") -> Card:
        """By default to everyone. If a card already offers a reply to this mail, the text goes on that card."""
        mail, text = await self.get(id), _draft(text)
        envelope = await _checked(envelope or await self.reply_envelope(id))
        await self._cards.refresh()
        if waiting := await self._store.read(_offering_reply, mail):
            await self._cards.look(waiting.id)
            await self._cards.readdress(waiting.id, envelope, channel=channel)
            return await self._cards.edit(waiting.id, text, channel=channel)
        why = f"You wrote this reply to {letters.answered_person(mail, envelope)}."
        return await self._card(envelope, text, why, mail, letters.threading(mail))

    async def forward(self, id: str, envelope: Envelope, text: str = "") -> Card:
        """`text` goes above the mail. With no subject, it takes the mail's own."""
        mail = await self.get(id)
        envelope = await _checked(replace(envelope, subject=envelope.subject or letters.forward_subject(mail)))
        passed_on = letters.forwarded_text(mail, await self._store.read(records.carried_by, mail))
        body = _draft(f"{text.strip()}\n\n{passed_on}".lstrip())
        why = f"You are passing on a mail from {mail.author or 'an unknown sender'}."
        return await self._card(envelope, body, why, mail, forwards=True)

    async def readdress(self, card: str, envelope: Envelope, *, channel: str = "script") -> Card:
        """Changes the recipients, subject and attachments of a card's mail. Undoing the card takes that back."""
        return await self._cards.readdress(card, await _checked(envelope), channel=channel)

    async def toggle_everyone(self, id: str, *, channel: str = "script") -> Card:
        """Narrows a card's reply to the sender alone, or if it is that already, widens it to everyone."""
        card, mail = await self._cards.get(id), await self.get(id)
        if (envelope := card.envelope) is None or not card.answers:
            raise Refused("This card holds no reply.")
        alone = len(envelope.to) + len(envelope.cc) > 1
        wanted = letters.reply_envelope(mail, self._settings.config.me.owns, sender_only=alone)
        if (wanted.to, wanted.cc) == (envelope.to, envelope.cc):
            raise Refused("Nobody else is on this mail.")
        return await self.readdress(id, replace(envelope, to=wanted.to, cc=wanted.cc), channel=channel)

    def is_stock(self, card: Card) -> bool:
        """Whether its draft is still the placeholder that loomtui put there."""
        return drafts.is_stock(card)

    async def _card(
        self,
        envelope: Envelope,
        body: str,
        why: str,
        mail: Record | None = None,
        headers: dict[str, Any] | None = None,
        *,
        forwards: bool = False,
    ) -> Card:
        def proposal(db: Db, router: Router) -> Proposal:
            payload = envelope.payload | {"body": body} | (headers or {})
            action, remark = router.mail(db, envelope.to[0], payload, mail.source if mail else None), ""
            if forwards and mail:
                action, remark = letters.with_its_files(action, mail)
            return Proposal(
                type="reply" if headers else "mail",
                cause=f"mail {secrets.token_hex(8)}",  # Writing it again makes a new card.
                title=envelope.subject or "(no subject)",
                why=f"{why} {remark}".rstrip(),
                evidence=(mail.id,) if mail else (),
                action=action,
                priority=1,
            )

        return await self._cards.file_own(proposal)


async def _checked(envelope: Envelope) -> Envelope:
    return replace(envelope.checked(), attachments=await asyncio.to_thread(attachments.checked, envelope.attachments))


def _draft(text: str) -> str:
    if not text.strip():
        raise BadInput("The mail has no text.")
    if len(text) > rulings.MAX_DRAFT:
        raise BadInput(f"A mail holds at most {rulings.MAX_DRAFT:,} characters.")
    return storable(text)


def _mail(db: Db, id: str) -> Record:
    if IdKind.CARD.owns(id):
        card = cards.get(db, id)
        mails = drafts.mails_behind(db, card)
        answered = (one for one in mails if one.mail and one.mail.message_id in card.answers)
        if found := next(answered, None) or max(mails, key=lambda one: one.when, default=None):
            return found
        raise BadInput("This card does not come from a mail.")
    record = records.get(db, id)
    if record.mail is None:
        raise BadInput(f"{id} is not a mail.")
    return record


def _offering_reply(db: Db, mail: Record) -> Card | None:
    """A waiting card whose reply to this mail holds none of the user's own words."""
    for card in cards.having(db, [CardStatus.WAITING]):
        if mail.mail and mail.mail.message_id in card.answers and drafts.may_rewrite(card) and not card.group:
            return card
    return None
