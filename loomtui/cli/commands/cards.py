import asyncio
import sys
from collections.abc import Awaitable
from contextlib import suppress
from datetime import time

import click

from loomtui.cli.card_lines import card_page, card_table, outcome
from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.cards import Card, CardStatus
from loomtui.domain.errors import BadInput, LoomError
from loomtui.domain.times import parse_time
from loomtui.loom import Loom

_CHANNEL = "command"


@click.group()
def command() -> None:
    """What waits for your ruling.

    \b
    loomtui cards list
    loomtui cards show k3
    loomtui cards draft k3 --how "decline, kindly"
    loomtui cards edit k3 --text "Yes, Friday works."
    loomtui cards approve k3
    loomtui cards later k4 --until "fri 9am"
    loomtui cards skip k5 --reason "We ship on 2 May" --corrects c41
    """


def _ruled(loom: Loom, out: Output, card: Card) -> None:
    out.result(card, outcome(card, loom.settings.clock.now()))


@command.command("list")
@click.option("--all", "every_status", is_flag=True, help="Also those that are ruled on, snoozed, muted or closed.")
@with_loom
async def list_(loom: Loom, out: Output, every_status: bool) -> None:
    """The waiting cards, most urgent first."""
    cards = await loom.cards.list(every_status=every_status)
    empty = "Nothing waits for you. `loomtui tick` looks for new cards."
    out.result(cards, lambda: card_table(cards, loom.settings.clock.now(), empty))


@command.command()
@click.option("-n", "limit", type=click.IntRange(1, 100_000), default=50, show_default=True, help="How many.")
@with_loom
async def history(loom: Loom, out: Output, limit: int) -> None:
    """Past cards with their receipts, the latest first."""
    cards, now = await loom.cards.history(limit), loom.settings.clock.now()
    out.result(cards, lambda: "\n".join(outcome(card, now) for card in cards) or "No card has been ruled on yet.")


@command.command()
@click.argument("id")
@with_loom
async def show(loom: Loom, out: Output, id: str) -> None:
    """One card in full. A stale card can be approved after this."""
    card = await loom.cards.look(id)
    out.result(card, card_page(card, await loom.cards.evidence(card), loom.settings.clock.now()))


@command.command()
@click.argument("id")
@click.option("--how", metavar="TEXT", help='A line of instruction, such as "decline, kindly".')
@with_loom
async def draft(loom: Loom, out: Output, id: str, how: str | None) -> None:
    """Have the model write the reply. The card still waits for approval."""
    card = await loom.drafts.write(id, how)
    out.result(card, card.draft or "")


@command.command()
@click.argument("id")
@with_loom
async def drafts(loom: Loom, out: Output, id: str) -> None:
    """Every version of a card's draft, with its evidence."""
    await loom.cards.get(id)
    versions = await loom.cards.drafts(id)
    pages = (f"# {v.number}, by {v.author}, {out.date(v.time)}, on {' '.join(v.evidence)}\n{v.text}" for v in versions)
    out.result(versions, "\n\n".join(pages) or "Its draft has not been rewritten.")


@command.command()
@click.argument("id")
@click.option("--choice", type=click.IntRange(1), help="Which of its choices; `show` marks the default.")
@click.option("--digest", help="Approve only if the card still has this digest.")
@with_loom
async def approve(loom: Loom, out: Output, id: str, choice: int | None, digest: str | None) -> None:
    """Do what the card says, and print the receipt."""
    approving = asyncio.ensure_future(loom.cards.approve(id, choice=choice, seen=digest, channel=_CHANNEL, wait=False))
    try:
        card = await asyncio.shield(approving)
        if card.pending and card.until and (seconds := (card.until - loom.settings.clock.now()).total_seconds()) > 0:
            out.note(f"Going ahead in {seconds:.0f} s. Ctrl+C or `loomtui cards undo {id}` stops it.")
        card = await loom.cards.settled(id)
    except (asyncio.CancelledError, OSError):  # After a hang-up, even the note cannot be written.
        # Left alone, the approval would stand, and the next tick would carry it out.
        undoing = asyncio.create_task(_take_back(loom, approving))
        while not undoing.done():
            with suppress(asyncio.CancelledError):  # A closing terminal sends more than one signal.
                await asyncio.shield(undoing)
        undoing.result()
        raise LoomError(f"Stopped. {id} was not done, and waits again.") from None
    out.failed = card.status is not CardStatus.APPROVED
    _ruled(loom, out, card)


async def _take_back(loom: Loom, approving: Awaitable[Card]) -> None:
    await loom.cards.undo((await approving).id, channel=_CHANNEL)


@command.command()
@click.argument("id")
@click.option("--text", help="The new draft; - reads it from stdin. Without this, $EDITOR opens.")
@with_loom
async def edit(loom: Loom, out: Output, id: str, text: str | None) -> None:
    """Replace the draft. The card still waits for approval."""
    if text == "-":
        text = sys.stdin.buffer.read(1_000_000).decode(errors="replace")
    elif text is None:
        if not sys.stdin.isatty():
            raise click.UsageError("Give the new draft with --text.")
        draft = (await loom.cards.get(id)).draft or ""
        text = click.edit(draft) or draft
    _ruled(loom, out, await loom.cards.edit(id, text, channel=_CHANNEL))


@command.command()
@click.argument("id")
@click.option("--until", default="tomorrow", show_default=True, help="Such as 2026-03-09T14:00, fri 9am or in 2h.")
@with_loom
async def later(loom: Loom, out: Output, id: str, until: str) -> None:
    """Snooze a card. A day without an hour means 9:00."""
    try:
        when = parse_time(until, loom.settings.clock.now(), default=time(9))
    except BadInput as error:
        raise click.BadParameter(str(error), param_hint="--until") from None
    _ruled(loom, out, await loom.cards.later(id, when, channel=_CHANNEL))


@command.command()
@click.argument("id")
@click.option("--reason", help="Kept in memory as your own word.")
@click.option("--corrects", metavar="CLAIM", help="The reason replaces this claim.")
@with_loom
async def skip(loom: Loom, out: Output, id: str, reason: str | None, corrects: str | None) -> None:
    """Do nothing about a card. It does not come back."""
    _ruled(loom, out, await loom.cards.skip(id, reason, corrects=corrects, channel=_CHANNEL))


@command.command("not-for-me")
@click.argument("id")
@with_loom
async def not_for_me(loom: Loom, out: Output, id: str) -> None:
    """Skip a mail's card, and teach the reader that such mail does not need you."""
    _ruled(loom, out, await loom.cards.not_for_me(id, channel=_CHANNEL))


@command.command("raise")
@click.argument("id")
@with_loom
async def raise_(loom: Loom, out: Output, id: str) -> None:
    """Move a card up one priority."""
    _ruled(loom, out, await loom.cards.shift(id, 1, channel=_CHANNEL))


@command.command()
@click.argument("id")
@with_loom
async def lower(loom: Loom, out: Output, id: str) -> None:
    """Move a card down one priority."""
    _ruled(loom, out, await loom.cards.shift(id, -1, channel=_CHANNEL))


@command.command()
@click.argument("id")
@with_loom
async def undo(loom: Loom, out: Output, id: str) -> None:
    """Take back the last ruling on a card."""
    _ruled(loom, out, await loom.cards.undo(id, channel=_CHANNEL))


@command.command()
@click.argument("sender")
@click.option("--type", "by_type", is_flag=True, help="SENDER is a type of card, such as follow-up.")
@with_loom
async def mute(loom: Loom, out: Output, sender: str, by_type: bool) -> None:
    """Keep a sender's cards out of the list until you unmute them."""
    await loom.authority.mute("type" if by_type else "sender", sender, channel=_CHANNEL)
    await _print_mutes(loom, out)


@command.command()
@click.argument("sender")
@click.option("--type", "by_type", is_flag=True, help="SENDER is a type of card.")
@with_loom
async def unmute(loom: Loom, out: Output, sender: str, by_type: bool) -> None:
    """Lift a mute. Cards that it held back return."""
    await loom.authority.unmute("type" if by_type else "sender", sender, channel=_CHANNEL)
    await _print_mutes(loom, out)


@command.command()
@with_loom
async def mutes(loom: Loom, out: Output) -> None:
    """What is muted."""
    await _print_mutes(loom, out)


async def _print_mutes(loom: Loom, out: Output) -> None:
    found = await loom.authority.mutes()
    rows = ((one.field, one.value, f"muted since {out.date(one.since)}") for one in found)
    out.result(found, table(rows, "Nothing is muted."))
