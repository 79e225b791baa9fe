import click

from loomtui.cli.frame import terminal_prompt, with_output
from loomtui.cli.output import Output
from loomtui.domain.errors import LoomError
from loomtui.loom import Loom
from loomtui.reports.doctor import Check
from loomtui.settings.config import ConfigError
from loomtui.store.errors import KeyProblem


@click.command()
@click.option("--rebuild", is_flag=True, help="First build the indexes again from the records and claims.")
@with_output
async def command(out: Output, rebuild: bool) -> None:
    """Check the store, key, indexes, audit log, sandbox, strategies, jobs, model and connectors.

    Exits 1 only if something is broken. Having no model is not that.

    \b
    loomtui doctor
    loomtui doctor --rebuild
    """
    checks: list[Check] = []

    def found(check: Check) -> None:
        checks.append(check)
        if not out.json:
            out.write(f"{check.status:<7} {check.name:<8} {check.detail}\n")

    try:
        async with Loom.open(prompt=terminal_prompt()) as loom:
            if rebuild:
                out.note(f"Indexed {await loom.doctor.rebuild_indexes():,} records and claims.")
            async for check in loom.doctor.checks():
                found(check)
    except LoomError as error:
        part = "config" if isinstance(error, ConfigError) else "key" if isinstance(error, KeyProblem) else "store"
        found(Check(part, "broken", str(error)))
        if out.json:
            out.note(f"loomtui: {error}")
    out.failed = any(check.status == "broken" for check in checks)
    out.result({"ok": not out.failed, "checks": checks}, "")
