import click

from loomtui.cli.frame import read_secret, with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.errors import BadInput, NotFound
from loomtui.loom import Loom


@click.group()
def command() -> None:
    """Keep API keys in the keyring or the encrypted store.

    A variable of the same name in the environment comes first.

    \b
    loomtui secret set ANTHROPIC_API_KEY
    pass show openai | loomtui secret set OPENAI_API_KEY
    """


@command.command("set")
@click.argument("name")
@with_loom
async def set_(loom: Loom, out: Output, name: str) -> None:
    """Save one, typed unseen or piped in."""
    if not (value := read_secret(name)):
        raise BadInput("No value was given, so nothing was saved.")
    place = await loom.secrets.set(name, value)
    out.result({"name": name, "place": place}, f"Saved {name} in the {place}.")


@command.command("list")
@with_loom
async def list_(loom: Loom, out: Output) -> None:
    """Their names and where they are. Never their values."""
    places = await loom.secrets.places()
    out.result([{"name": name, "place": place} for name, place in places.items()], table(places.items(), "None saved."))


@command.command()
@click.argument("name")
@with_loom
async def remove(loom: Loom, out: Output, name: str) -> None:
    """Delete one."""
    if not await loom.secrets.remove(name):
        raise NotFound(f"No secret is saved as {name}.")
    out.result({"name": name}, f"Removed {name}.")
