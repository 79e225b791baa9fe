import asyncio
from contextlib import aclosing

import click

from loomtui.cli.card_lines import outcome
from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.cards import CardStatus
from loomtui.loom import Loom


@click.group()
def command() -> None:
    """Hand a task to an outside agent, over the Agent Client Protocol.

    \b
    loomtui agent list
    loomtui agent run c52 --agent claude-code
    loomtui agent cancel k17
    """


@command.command("list")
@with_loom
async def list_(loom: Loom, out: Output) -> None:
    """The agents that are known, and whether each is installed."""
    agents = loom.delegations.agents()
    out.result(
        agents, table((a.name, "installed" if a.installed else "not found", " ".join(a.command)) for a in agents)
    )


@command.command()
@click.argument("task")
@click.option("--agent", required=True, metavar="NAME")
@with_loom
async def run(loom: Loom, out: Output, task: str, agent: str) -> None:
    """Hand a task over, follow it, and print the receipt.

    Whatever the agent asks leave for becomes a card: rule on it in the app or another terminal.
    """
    card = await loom.delegations.propose(task, agent)
    if card.open:
        await loom.cards.approve(card.id, channel="command", wait=False)
    out.note(f"Handing {task} to {agent}. `loomtui agent cancel {card.id}` stops it.")
    following = asyncio.create_task(_follow(loom, out, card.id))
    try:
        card = await loom.cards.settled(card.id)
    finally:
        following.cancel()
    out.failed = card.status is not CardStatus.APPROVED
    out.result(card, outcome(card, loom.settings.clock.now()))


async def _follow(loom: Loom, out: Output, card: str) -> None:
    shown: list[str] = []
    async with aclosing(loom.changes()) as changes:
        async for _ in changes:
            progress = "".join(work.progress for work in await loom.delegations.recent() if work.card == card)
            steps = [line for line in progress.splitlines() if line.startswith("· ")]
            for step in (step for step in steps if step not in shown):
                out.note(step)
            shown = steps


@command.command()
@with_loom
async def status(loom: Loom, out: Output) -> None:
    """What was handed over lately, and how it stands."""
    recent = await loom.delegations.recent()
    rows = ((work.card, work.agent, work.task, work.state, work.progress[-80:]) for work in recent)
    out.result(recent, table(rows, "Nothing has been handed to an agent."))


@command.command()
@click.argument("card")
@with_loom
async def cancel(loom: Loom, out: Output, card: str) -> None:
    """Stop an agent, whichever process runs it."""
    await loom.delegations.cancel(card)
    out.result({"card": card, "stopping": True}, f"Stopping the agent on {card}.")
