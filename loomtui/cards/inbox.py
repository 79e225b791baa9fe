"""The inbox: every recent mail from a person with what was made of it, and the user's word where that was wrong."""

from collections.abc import Iterable
from datetime import timedelta

from loomtui.cards import verdicts
from loomtui.cards.cards import Cards
from loomtui.domain import threads
from loomtui.domain.cards import MAIL, Card, CardStatus
from loomtui.domain.claims import Claim
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.ids import IdKind
from loomtui.domain.readings import Needs
from loomtui.domain.text import one_line
from loomtui.domain.triage import INBOX_DAYS, InboxItem
from loomtui.memory.reading import mail_rulings, sentences
from loomtui.settings.sections.personal import MeConfig
from loomtui.settings.settings import Settings
from loomtui.store import cards, correspondents, readings, triage
from loomtui.store.db import Db
from loomtui.store.store import Store

_OPENING = 1500


class Inbox:
    def __init__(self, settings: Settings, store: Store, cards: Cards) -> None:
        self._settings = settings
        self._store = store
        self._cards = cards

    async def items(self, days: int = INBOX_DAYS, *, bulk: bool = False) -> list[InboxItem]:
        """The newest first. With `bulk`, newsletters and notices too."""
        await self._cards.refresh()
        return await self._store.read(items, self._settings.config.me, days, bulk=bulk)

    async def unread(self) -> int:
        """How many records the built-in reader has yet to read."""
        return await self._store.read(readings.count_unread)

    async def needed_me(self, id: str, needs: Needs = Needs.REPLY) -> Card:
        """Makes a card of a mail, whatever was made of it before, and teaches the reader."""
        if needs is Needs.NOTHING:
            raise BadInput("A mail that needs you needs a reply or an action.")
        await self._store.write(mail_rulings.needed_me, id, needs)
        await self._cards.refresh(new=True)
        waiting = await self._store.read(cards.of_proposer, MAIL)
        if card := next((card for card in waiting if id in card.evidence), None):
            return await self._cards.get(card.id)
        raise Refused(f"{id} is dated in the future, or has been answered since, so it gets no card.")

    async def not_for_me(self, id: str) -> None:
        """Closes its card, if it has one, and teaches the reader."""
        await self._store.write(mail_rulings.not_for_me, [id])

    async def make_task(self, id: str, text: str | None = None) -> Claim:
        """The task cites the mail and takes its date. It takes the place of the mail's card."""
        return await self._store.write(mail_rulings.make_task, id, text, self._settings.config.me.name or None)

    async def important(self) -> list[str]:
        return sorted(await self._store.read(triage.important))

    async def toggle_important(self, address: str, *, channel: str = "script") -> bool:
        """Returns whether they are important now."""
        on = address not in await self.important()
        await self.set_important(address, on, channel=channel)
        return on

    async def set_important(self, who: str, on: bool = True, *, channel: str = "script") -> list[str]:
        """`who` is an address, a sender's name or a mail's id. Returns the addresses that it stood for."""

        def mark(db: Db) -> list[str]:
            addresses = _addresses(db, who.strip())
            for address in addresses:
                triage.set_important(db, address, on, channel)
            return addresses

        return await self._store.write(mark)


def items(db: Db, me: MeConfig, days: int = INBOX_DAYS, *, bulk: bool = False) -> list[InboxItem]:
    start = db.now - timedelta(days=days)
    mails = triage.inbound(db, start, db.now + timedelta(days=1), bulk=bulk)
    carded = triage.cards_of(db, MAIL, start - timedelta(days=1))
    ruled = cards.many(db, set(carded.values()))
    found = []
    for one in reversed(verdicts.of_mails(db, [record for record in mails if record.mail], me)):
        record, verdict = one.record, one.verdict
        assert record.mail
        if me.owns(record.mail.sender):
            continue
        card = ruled.get(carded.get(record.id, ""))
        found.append(
            InboxItem(
                id=record.id,
                subject=record.title or "(no subject)",
                author=threads.sender_name(record),
                address=record.mail.sender,
                time=record.when,
                needs=verdict.needs,
                why=verdict.why,
                card=card.id if card else None,
                priority=card.priority if card else verdict.priority,
                decided_by=verdict.by,
                outcome=_outcome(one, card),
                due=one.due,
                opening=sentences.unwrapped(record.text[:_OPENING]),
                local_only=record.local_only,
            )
        )
    return found


def _outcome(mail: verdicts.Triaged, card: Card | None) -> str | None:
    if mail.verdict.needs is Needs.NOTHING:
        return None
    ruled = card and card.status in (CardStatus.APPROVED, CardStatus.SKIPPED)
    return mail.outcome or (f"you {card.status} its card" if card and ruled else None)


def _addresses(db: Db, who: str) -> list[str]:
    if IdKind.RECORD.owns(who):
        mail = mail_rulings.received(db, who).mail
        return [mail.sender] if mail else []
    if "@" in who:
        return [one_line(who, 320).lower()]
    senders = correspondents.called(db, who) if who else {}
    if len(set(senders.values())) != 1:
        raise BadInput(_unclear(who, senders.items()))
    return sorted(senders)


def _unclear(who: str, senders: Iterable[tuple[str, str]]) -> str:
    named = ", ".join(one_line(f"{name} <{address}>", 80) for address, name in list(senders)[:6])
    if named:
        return f"Several people are called {one_line(who, 60)}: {named}. Give the address."
    return f"Nobody called {one_line(who, 60)!r} has written to you. Give their address."
