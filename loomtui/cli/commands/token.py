import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output, table
from loomtui.domain.guests import Scope
from loomtui.loom import Loom


@click.group()
def command() -> None:
    """Bearer tokens for the HTTP API.

    \b
    loomtui token create helper                 may read and propose
    loomtui token create board --scope read
    loomtui token create phone --mine --scope read --scope rule
    loomtui token revoke helper
    """


@command.command()
@click.argument("name")
@click.option("--scope", "scopes", multiple=True, type=click.Choice([*map(str, Scope)]), default=["read", "propose"])
@click.option("--mine", is_flag=True, help="For a program that only you operate. Only such a token may rule.")
@with_loom
async def create(loom: Loom, out: Output, name: str, scopes: tuple[str, ...], mine: bool) -> None:
    """Make one. It is printed once."""
    secret = await loom.tokens.create(name, [Scope(scope) for scope in scopes], mine=mine)
    out.result({"name": name, "scopes": scopes, "token": secret}, secret)


@command.command("list")
@with_loom
async def list_(loom: Loom, out: Output) -> None:
    """Their names and scopes."""
    found = await loom.tokens.every()
    rows = ((t.name, " ".join(t.scopes), out.date(t.created), "revoked" if t.revoked else "") for t in found)
    out.result(found, table(rows, "No tokens. Make one with: loomtui token create NAME"))


@command.command()
@click.argument("name")
@with_loom
async def revoke(loom: Loom, out: Output, name: str) -> None:
    """End one, at once."""
    await loom.tokens.revoke(name)
    out.result({"name": name, "revoked": True}, f"Revoked {name}.")
