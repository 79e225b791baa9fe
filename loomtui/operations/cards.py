"""Listing cards, and putting a decision before the user. No operation rules on a card."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from typing import Annotated

from msgspec import Meta

from loomtui.domain import letters
from loomtui.domain.actions import Action, Outcome
from loomtui.domain.cards import Card, CardStatus, Choice, Proposal
from loomtui.domain.context import fenced
from loomtui.domain.errors import BadInput, Refused
from loomtui.domain.guests import Scope
from loomtui.domain.records import Record
from loomtui.domain.text import one_line
from loomtui.domain.times import END_OF_DAY
from loomtui.operations.operation import Arguments, Id, When, listed, operation, time_of
from loomtui.run.run import Run

MOST_WAITING = 25  # cards of one outside agent


def card_words(card: Card, now: datetime) -> str:
    """What became of a card that a call made."""
    if card.open:
        return f"Not done yet: card [{card.id}] is shown in your reply, and waits for the user's key. Tell them so."
    if card.receipt and card.receipt.outcome is not Outcome.FAILED:
        return f"Done, and shown to the user as a line that they can undo: {fenced(card.title)}"
    return f"The user has ruled on this before: card [{card.id}] is {card.status}."


async def put_before_user(run: Run, proposal: Proposal) -> Card:
    if run.caller.guest and len(await run.desk.open_cards()) >= MOST_WAITING:
        raise Refused(f"{MOST_WAITING} of your cards already wait for a ruling. Wait for the user.")
    if card := await run.desk.propose(proposal):
        return card
    raise Refused("This was proposed before, and the user has erased it.")


async def mail_action(
    run: Run,
    recipients: Iterable[str],
    subject: str,
    body: str,
    earlier: Record | None = None,
    *,
    sender_only: bool = False,
) -> Action:
    """The mail that a model or another agent has drafted, taken as far as the user could approve it."""
    try:
        to = letters.addresses(recipients)
    except BadInput as error:
        raise BadInput(f"{error} Search memory for it, or ask the user.") from None
    if not to:
        raise BadInput("Say whom the mail is to.")
    payload: dict[str, object] = {"to": to, "subject": one_line(subject, 500), "body": body}
    if earlier and earlier.mail:
        usual = letters.reply_envelope(earlier, run.settings.config.me.owns)
        named = {address.lower() for address in to}
        # A mail about it to someone else is no reply, and must not reach those who were on the first.
        if not sender_only and named & set(usual.to):
            payload["cc"] = [address for address in (*usual.to, *usual.cc) if address not in named]
        payload |= letters.threading(earlier)
    return await run.desk.route_mail(to[0], payload, earlier.source if earlier else None)


class Which(Arguments):
    id: Annotated[Id, Meta(description="Only this card, in full, whatever its status")] | None = None
    all: Annotated[bool, Meta(description="Also cards that were ruled on or closed")] = False


def _unanswered(card: Card) -> Card:
    """Until the user has picked an answer to a question, its default must not read as theirs."""
    return replace(card, choice=None) if card.is_question and card.status is not CardStatus.APPROVED else card


def _list_words(cards: list[Card], now: datetime) -> str:
    def line(card: Card) -> str:
        labels = ", ".join(filter(None, [card.type, card.standing, card.timing(now), *card.evidence[:3]]))
        return f"[{card.id}] ({labels}) {fenced(f'{card.title} | {card.why}', 260)}"

    if len(cards) == 1:
        draft = f"\nIts draft: {fenced(cards[0].draft, 2000)}" if cards[0].draft else ""
        return f"{line(cards[0])}\nThe user's Approve would: {fenced(cards[0].will)}{draft}"
    return listed(map(line, cards), "No card waits.")


@operation("cards_list", Scope.READ, words=_list_words, rank=2)
async def list_cards(run: Run, args: Which) -> list[Card]:
    """The cards that wait for the user, most urgent first. Only the user can approve or skip one: when they ask for
    that in chat, call this with the card's `id`, which brings it up for their key. `id` also gives a card's ruling."""
    if not args.id:
        return [_unanswered(card) for card in await run.memory.cards(every_status=args.all)]
    card = await run.memory.card(args.id)
    if card.open:
        run.desk.raised.append(card)
    return [_unanswered(card)]


class Propose(Arguments):
    title: Annotated[str, Meta(min_length=1, description="What is to be decided; for a mail, its subject")]
    why: str = ""
    evidence: Annotated[tuple[str, ...], Meta(description="Ids of claims and records")] = ()
    due: When | None = None
    mail_to: Annotated[tuple[str, ...], Meta(description="With this, Approve mails `draft` to them")] = ()
    draft: str | None = None
    choices: Annotated[
        tuple[Annotated[str, Meta(min_length=1, max_length=200)], ...],
        Meta(description="Answers to pick from. Once approved, the card's `choice` counts from 1", max_length=9),
    ] = ()


@operation("cards_propose", Scope.PROPOSE, words=card_words, rank=40, former_name="propose_card")
async def propose(run: Run, args: Propose) -> Card:
    """Put a decision in the user's queue. Nothing happens until they rule. The same one twice is one card."""
    if args.choices and args.mail_to:
        raise BadInput("A card offers choices or a mail, and not both.")
    action = await mail_action(run, args.mail_to, args.title, args.draft or "") if args.mail_to else None
    proposal = Proposal(
        title=args.title,
        why=f"{args.why}\n\n{args.draft}" if args.draft and not action else args.why,
        evidence=args.evidence,
        due=time_of(run, args.due, default=END_OF_DAY),
        action=action,
        choices=tuple(Choice(one_line(label, 200)) for label in args.choices),
        # An answer that the user gave in one project, or for one reason, must not pass for an answer in another.
        cause=" | ".join([args.title, *args.choices, args.why, run.caller.project or ""]) if args.choices else None,
    )
    return _unanswered(await put_before_user(run, proposal))
