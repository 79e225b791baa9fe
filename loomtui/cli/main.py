"""The entry point. Only the command that is asked for is imported."""

import atexit
import gc
import importlib
import pkgutil
from typing import Any

import click

from loomtui import __version__
from loomtui.cli import commands

_OBJECTS_BETWEEN_COLLECTIONS = 100_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name.rstrip("_") for module in pkgutil.iter_modules(commands.__path__))

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        for module in pkgutil.iter_modules(commands.__path__):
            # `import` is a keyword, so its module is `import_`.
            if module.name.rstrip("_") == name:
                command: click.Command = importlib.import_module(f"{commands.__name__}.{module.name}").command
                return command
        return None

    def invoke(self, ctx: click.Context) -> Any:
        as_json = "--json" in ctx.args
        try:
            return super().invoke(ctx)
        except click.UsageError as error:  # It may quote an argument, and the shell may have put a file's name there.
            from loomtui.domain.text import inert

            error.message = inert(error.message)  # type: ignore[misc]
            if as_json:
                from loomtui.cli.output import Output

                Output(True).result({"error": inert(error.format_message())}, "")
            raise


@click.group(cls=_Commands, invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="loomtui")
@click.pass_context
def root(ctx: click.Context) -> None:
    """Knows what is still true, shows why, and asks before it acts. With no command, opens the app.

    \b
    loomtui demo                        look around a fictional sample
    loomtui ingest ~/notes mail.mbox    bring in files
    loomtui ask "When do we launch?"    one answer, with citations
    loomtui cards list                  what waits for you

    Every command takes --json. Exit status: 0 done, 1 failed, 2 wrong usage.
    """
    if ctx.invoked_subcommand is None:
        from loomtui.cli.launch import open_app

        open_app()


def main() -> None:
    # Starting up and listing make many objects and no garbage, and at the end there is no point in looking for any.
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    root(prog_name="loomtui")
