import click

from loomtui.cli.custody import custody
from loomtui.cli.frame import confirm, read_secret, with_loom, with_output
from loomtui.cli.output import Output
from loomtui.domain.errors import Refused
from loomtui.loom import Loom
from loomtui.settings.settings import Settings
from loomtui.store.keys import Key, Place, recovery_key

_PLACES = click.Choice([Place.KEYRING.value, Place.FILE.value, Place.PASSPHRASE.value])


@click.group(invoke_without_command=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
@click.pass_context
def command(ctx: click.Context, as_json: bool) -> None:
    """Look after the store's encryption key.

    Alone, it says where the key is. A change is refused while another process has the store open.

    \b
    loomtui key show               the recovery key: keep it somewhere safe
    loomtui key move passphrase    or keyring, or file
    loomtui key recover            when the keyring is locked, as over SSH
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(status, as_json=as_json)


def _report(out: Output, settings: Settings, key: Key, more: str = "") -> None:
    text = f"{key.whereabouts(settings.paths)} {more}".strip()
    out.result({"encrypted": key.secret is not None, "place": key.place}, text)


@command.command()
@with_loom
async def status(loom: Loom, out: Output) -> None:
    """Say where the key is."""
    _report(out, loom.settings, loom.store.key)


@command.command()
@with_loom
async def show(loom: Loom, out: Output) -> None:
    """Print the recovery key. It opens the store and its backups."""
    if (secret := loom.store.key.secret) is None:
        raise Refused("The store is not encrypted, so it has no key.")
    await loom.activity.note("key.shown")
    out.result({"recovery_key": recovery_key(secret)}, recovery_key(secret))


@command.command()
@with_output
async def rotate(out: Output) -> None:
    """Encrypt the store afresh under a new key."""
    settings = Settings()
    _report(out, settings, custody(settings).rotate(), "The recovery key is new too: `loomtui key show`.")


@command.command()
@click.argument("place", type=_PLACES)
@with_output
async def move(out: Output, place: str) -> None:
    """Keep the key elsewhere, or turn encryption back on.

    A new passphrase comes from `key_command` if that is set, otherwise from a prompt or piped input.
    """
    settings = Settings()
    _report(out, settings, custody(settings).move(Place(place)))


@command.command()
@click.option("--to", "place", type=_PLACES, default=Place.FILE.value, help="Where to keep it. By default, a file.")
@with_output
async def recover(out: Output, place: str) -> None:
    """Get back in with the recovery key, typed unseen or piped in."""
    settings = Settings()
    _report(out, settings, custody(settings).recover(read_secret("Recovery key"), Place(place)))


@command.command()
@click.option("--yes", is_flag=True, help="Do not ask.")
@with_output
async def off(out: Output, yes: bool) -> None:
    """Turn encryption off."""
    confirm("Anyone who can read the file will be able to read your memory. Go on?", yes=yes)
    settings = Settings()
    _report(out, settings, custody(settings).turn_off())
