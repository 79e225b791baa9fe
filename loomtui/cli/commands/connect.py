import sys

import click

from loomtui.cli.frame import terminal_prompt, with_loom, with_output
from loomtui.cli.output import Output, table
from loomtui.connectors import kinds, providers
from loomtui.connectors.fields import fields_of, table_from
from loomtui.connectors.hub import LADDER, ConnectorStatus
from loomtui.domain.actions import Level
from loomtui.domain.errors import BadInput, LoomError
from loomtui.loom import Loom

_LEVELS = click.Choice([str(level) for level in LADDER])
_NONE_YET = "No connectors yet. `loomtui connect kinds` shows what can be added."


@click.group()
def command() -> None:
    """Keep memory current from mail, calendars, folders, code, feeds and MCP servers.

    \b
    loomtui connect add mail work imap=imap.example.com smtp=smtp.example.com
    loomtui connect add folder notes path=~/notes mine=true
    loomtui connect trust work ask
    loomtui connect list
    """


@command.command("kinds")
@click.argument("kind", required=False)
@with_output
async def kinds_(out: Output, kind: str | None) -> None:
    """The kinds of connector, or the settings of one."""
    if kind:
        fields = fields_of(kind)
        out.result(
            [{"key": one.key, "required": one.required, "default": one.default, "help": one.help} for one in fields],
            table((one.key, "(needed)" if one.required else one.default, one.help) for one in fields),
        )
        return
    rows = [{"kind": name, "about": kinds.about(name)} for name in kinds.names()]
    out.result(rows, table(list(row.values()) for row in rows))


@command.command()
@click.argument("kind")
@click.argument("name")
@click.argument("settings", nargs=-1, metavar="[KEY=VALUE]...")
@click.option("--trust", type=_LEVELS, default="observe", show_default=True, help="What it may do.")
@with_loom
async def add(loom: Loom, out: Output, kind: str, name: str, settings: tuple[str, ...], trust: str) -> None:
    """Test a connection and, if it works, save it.

    A password or token is typed unseen or piped in. On a terminal, with no settings given, each is asked for.
    `loomtui connect kinds KIND` lists them.

    \b
    loomtui connect add mail home user=sam@gmail.com
    loomtui connect add calendar home url=https://dav.example.com/ user=sam
    loomtui connect add github code token_command="gh auth token"
    pass show mail | loomtui connect add mail work imap=imap.example.com
    """
    if not all("=" in setting for setting in settings):
        raise click.UsageError("Each setting is written KEY=VALUE.")
    prompt = terminal_prompt()
    try:
        typed = {key: value for key, _, value in (setting.partition("=") for setting in settings)}
        typed = typed or (_asked(kind) if prompt else {})
        written = table_from(kind, typed, loom.settings.config.me.addresses) | {"trust": trust}
    except BadInput as error:
        raise click.UsageError(str(error)) from None
    secret = None
    if loom.connectors.needs_secret(name, written):
        if prompt and (advice := providers.advice_for(written)):
            out.note(advice)
        label = kinds.load(kind).secret_label or "Secret"
        secret = prompt(label) if prompt else sys.stdin.readline().rstrip("\r\n")
    try:
        found = await loom.connectors.add(name, written, secret)
    except LoomError as error:
        raise LoomError(f"{error} Nothing was saved.") from None
    advice = f"It {LADDER[Level(trust)]}. `loomtui connect sync {name}` reads it now; every tick will too."
    out.result({"name": name, "kind": kind, "trust": trust, "found": found}, f"{found}\nSaved {name}. {advice}")


@command.command("list")
@with_loom
async def list_(loom: Loom, out: Output) -> None:
    """Each connector's health, trust, last sync and error."""
    every = await loom.connectors.status()
    rows = table(([one.name, one.kind, one.trust, one.health, _last_sync(one)] for one in every), _NONE_YET)
    errors = [f"\n{one.name}: {one.error}" for one in every if one.error]
    skipped = [f"\n{one.name} passed over {one.skipped}" for one in every if one.skipped]
    out.result(every, "\n".join([rows, *errors, *skipped]))


@command.command()
@click.argument("name", required=False)
@with_loom
async def test(loom: Loom, out: Output, name: str | None) -> None:
    """Connect to one, or to all, and change nothing."""
    results = []
    for each in [name] if name else list(loom.settings.config.connectors):
        try:
            results.append({"name": each, "ok": True, "detail": await loom.connectors.test(each)})
        except LoomError as error:
            results.append({"name": each, "ok": False, "detail": str(error)})
            out.failed = True
    lines = (f"{one['name']}: {'ok' if one['ok'] else 'failed'}. {one['detail']}" for one in results)
    out.result(results, "\n".join(lines) or _NONE_YET)


@command.command()
@click.argument("name", required=False)
@with_loom
async def sync(loom: Loom, out: Output, name: str | None) -> None:
    """Read what is new now, even from a source that is backing off."""
    results = await loom.connectors.sync(name, report=out.progress)
    for problem in (problem for result in results for problem in result.skipped):
        out.note(f"{problem.path}: {problem.reason}")
    out.failed = any(result.error or result.skipped for result in results)
    out.result(results, "\n".join(map(str, results)) or _NONE_YET)


@command.command()
@click.argument("name")
@click.argument("level", type=_LEVELS)
@with_loom
async def trust(loom: Loom, out: Output, name: str, level: str) -> None:
    """Say how far a connector may go.

    \b
    observe  only reads
    draft    may also save drafts and notes
    ask      may also send and answer, each time after your approval
    auto     may do so unasked, where your authority rules allow it
    """
    await loom.connectors.set_trust(name, Level(level))
    out.result({"name": name, "trust": level}, f"{name} is at {level}: it {LADDER[Level(level)]}.")


@command.command()
@click.argument("name")
@with_loom
async def remove(loom: Loom, out: Output, name: str) -> None:
    """Delete its settings and its secret. What it read stays in memory."""
    await loom.connectors.remove(name)
    out.result({"name": name}, f"Removed {name}. What it read stays in memory; `loomtui sources` lists it.")


def _asked(kind: str) -> dict[str, str]:
    return {
        field.key: click.prompt(f"{field.help} (like {field.example})", default="", show_default=False, err=True)
        for field in fields_of(kind)
        if field.example is not None
    }


def _last_sync(status: ConnectorStatus) -> str:
    last = f"synced {status.last_sync:%Y-%m-%d %H:%M}" if status.last_sync else "not synced yet"
    return f"{last}; next try {status.retry_at:%H:%M}" if status.retry_at else last
