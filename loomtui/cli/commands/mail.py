import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import click

from loomtui.cli.card_lines import outcome, print_new_card
from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.domain.agenda import start_words
from loomtui.domain.letters import Envelope
from loomtui.loom import Loom

_CHANNEL = "command"
Many = tuple[str, ...]


@click.group()
def command() -> None:
    """Write mail. Each command makes a card, and nothing is sent until you approve it.

    \b
    loomtui mail write --to ana@example.com --subject Deck --text "Here it is." --attach deck.pdf
    loomtui mail reply r41 --text "Friday works."
    loomtui mail forward r41 --to bo@example.com
    """


def _copies_and_files(function: Callable[..., Any]) -> Callable[..., Any]:
    function = click.option("--attach", multiple=True, metavar="FILE", help="Repeat it for more.")(function)
    return click.option("--cc", multiple=True, metavar="ADDRESS", help="Repeat it for more.")(function)


_to = click.option("--to", multiple=True, required=True, metavar="ADDRESS", help="Repeat it for more.")
_text = click.option("--text", help="- reads it from stdin. Without this, $EDITOR opens.")


def _written(text: str | None) -> str:
    if text == "-":
        return sys.stdin.buffer.read(1_000_000).decode(errors="replace")
    if text is None and not sys.stdin.isatty():
        raise click.UsageError("Give the text with --text.")
    return text if text is not None else click.edit("") or ""


@command.command()
@_to
@click.option("--subject", default="")
@_text
@_copies_and_files
@with_loom
async def write(loom: Loom, out: Output, to: Many, subject: str, text: str | None, cc: Many, attach: Many) -> None:
    """A new mail."""
    card = await loom.mail.write(Envelope(to=to, cc=cc, subject=subject, attachments=attach), _written(text))
    print_new_card(out, card, loom.settings.clock.now())


@command.command()
@click.argument("id")
@_text
@click.option("--sender-only", is_flag=True, help="Leave out the others who got the mail.")
@_copies_and_files
@with_loom
async def reply(loom: Loom, out: Output, id: str, text: str | None, sender_only: bool, cc: Many, attach: Many) -> None:
    """Reply to any mail. Everyone else who got it stays in Cc."""
    envelope = await loom.mail.reply_envelope(id, sender_only=sender_only)
    envelope = replace(envelope, cc=(*envelope.cc, *cc), attachments=attach)
    card = await loom.mail.reply(id, _written(text), envelope, channel=_CHANNEL)
    print_new_card(out, card, loom.settings.clock.now())


@command.command()
@click.argument("id")
@_to
@click.option("--text", default="", help="Goes above the mail; - reads it from stdin.")
@_copies_and_files
@with_loom
async def forward(loom: Loom, out: Output, id: str, to: Many, text: str, cc: Many, attach: Many) -> None:
    """Pass any mail on, with its attachments if it is in a connected mailbox."""
    card = await loom.mail.forward(id, Envelope(to=to, cc=cc, attachments=attach), _written(text))
    print_new_card(out, card, loom.settings.clock.now())


@command.command()
@click.argument("card_id", metavar="CARD")
@click.option("--to", multiple=True, metavar="ADDRESS")
@click.option("--subject")
@_copies_and_files
@with_loom
async def edit(loom: Loom, out: Output, card_id: str, to: Many, subject: str | None, cc: Many, attach: Many) -> None:
    """Replace the recipients, subject or attachments of a card's mail. `--cc ""` and `--attach ""` leave none."""
    now = (await loom.cards.get(card_id)).envelope or Envelope()
    envelope = Envelope(
        to=to or now.to,
        cc=cc or now.cc,
        subject=now.subject if subject is None else subject,
        attachments=tuple(filter(None, attach or now.attachments)),
    )
    print_new_card(out, await loom.mail.readdress(card_id, envelope, channel=_CHANNEL), loom.settings.clock.now())


@command.command()
@click.argument("id")
@with_loom
async def thread(loom: Loom, out: Output, id: str) -> None:
    """The whole thread of a mail or a card, oldest first."""
    mails, now = await loom.mail.thread(id), loom.settings.clock.now()
    pages = (f"[{one.id}] {one.author}, {start_words(one.when, now)}: {one.title or ''}\n{one.text}" for one in mails)
    out.result(mails, "\n\n".join(pages))


@command.command()
@click.argument("card_id", metavar="CARD")
@with_loom
async def archive(loom: Loom, out: Output, card_id: str) -> None:
    """Move a card's thread out of the inbox, and skip the card. `cards undo` brings both back."""
    card = await loom.cards.archive(card_id, channel=_CHANNEL)
    out.result(card, outcome(card, loom.settings.clock.now()))
