import click

from loomtui.cli.card_lines import outcome
from loomtui.cli.frame import with_loom
from loomtui.cli.groups import ListingGroup
from loomtui.cli.output import Output, table
from loomtui.domain.readings import Needs
from loomtui.domain.text import one_line
from loomtui.domain.times import day
from loomtui.domain.triage import BY_STRATEGY, INBOX_DAYS, InboxItem
from loomtui.loom import Loom


@click.group(cls=ListingGroup)
def command() -> None:
    """Each recent mail from a person, and what was made of it.

    \b
    loomtui inbox --days 7
    loomtui inbox reply r41          this needed me: make a card for a reply
    loomtui inbox task r42           make a task of it
    loomtui inbox not-for-me r43
    loomtui inbox important "Dana Whitfield"
    """


@command.command("list")
@click.option("--days", type=click.IntRange(1, 36_500), default=INBOX_DAYS, show_default=True, help="How far back.")
@click.option("--all", "bulk", is_flag=True, help="Newsletters and notices too.")
@with_loom
async def list_(loom: Loom, out: Output, days: int, bulk: bool) -> None:
    """The newest first. This is what `inbox` does by itself."""
    await loom.memory.reader.run(out.progress, older=0)
    items, now = await loom.inbox.items(days, bulk=bulk), loom.settings.clock.now()
    rows = (
        (
            *(item.id, day(item.time, now), one_line(item.author, 20), one_line(item.subject, 40)),
            *(item.needs if item.waits else "-", item.card if item.waits and item.card else ""),
            f"{item.outcome.capitalize()}." if item.outcome else _reason(item),
        )
        for item in items
    )
    out.result(items, lambda: table(rows, f"No mail from a person in the last {days} days."))


def _reason(item: InboxItem) -> str:
    strategy = item.decided_by.removeprefix(BY_STRATEGY)
    return one_line(item.why if strategy == item.decided_by else f"[{strategy}] {item.why}", 70)


@command.command()
@click.argument("id")
@with_loom
async def reply(loom: Loom, out: Output, id: str) -> None:
    """This needed me: make a card to answer it. The reader learns from that."""
    card = await loom.inbox.needed_me(id, Needs.REPLY)
    out.result(card, outcome(card, loom.settings.clock.now()))


@command.command()
@click.argument("id")
@click.option("--text", help="The task's wording; by default, the subject and the sender.")
@with_loom
async def task(loom: Loom, out: Output, id: str, text: str | None) -> None:
    """This needed me: make a task of it. The reader learns from that."""
    claim = await loom.inbox.make_task(id, text)
    out.result(claim, f"New task {claim.id}: {one_line(claim.text)}")


@command.command("not-for-me")
@click.argument("id")
@with_loom
async def not_for_me(loom: Loom, out: Output, id: str) -> None:
    """It needs nothing from me. The reader learns from that."""
    await loom.inbox.not_for_me(id)
    out.result({"id": id, "needs": Needs.NOTHING}, f"Noted. `loomtui inbox reply {id}` takes that back.")


@command.command()
@click.argument("who", required=False)
@click.option("--off", is_flag=True, help="They are no longer important.")
@with_loom
async def important(loom: Loom, out: Output, who: str | None, off: bool) -> None:
    """Rank a person's mail higher. WHO is a name, an address or a mail's id; without it, this lists them."""
    if who is not None:
        await loom.inbox.set_important(who, not off, channel="command")
    addresses = await loom.inbox.important()
    out.result(addresses, table(((address,) for address in addresses), "Nobody is marked as important."))
