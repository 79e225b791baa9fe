"""What every command shares: `--json`, an open Loom, plain errors and the exit status.

@click.command()
@click.argument("id")
@with_loom
async def command(loom: Loom, out: Output, id: str) -> None:
    claim = await loom.memory.claims.get(id)
    out.result(claim, claim.text)
"""

import asyncio
import functools
import logging
import signal
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime, time, timedelta
from typing import Any, Concatenate

import click

from loomtui.cli.output import Output
from loomtui.domain.agenda import check_span
from loomtui.domain.crashes import bug_frames, bug_verdict, system_failure
from loomtui.domain.errors import BadInput, LoomError
from loomtui.domain.times import parse_end, parse_time
from loomtui.loom import Loom
from loomtui.settings.settings import Settings
from loomtui.store.keys import Prompt


def with_output(body: Callable[Concatenate[Output, ...], Awaitable[None]]) -> Callable[..., None]:
    """For a command that must run without opening the store."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
    @functools.wraps(body)
    def command(as_json: bool, **arguments: Any) -> None:
        out = Output(as_json)
        with plain_failures(out):
            asyncio.run(_until_signalled(body(out, **arguments)))
        if out.failed:
            sys.exit(1)

    return command


def with_loom(body: Callable[Concatenate[Loom, Output, ...], Awaitable[None]]) -> Callable[..., None]:
    @functools.wraps(body)
    async def opened(out: Output, /, **arguments: Any) -> None:
        settings = Settings()
        out.zone = settings.clock.zone
        async with Loom.open(settings, prompt=terminal_prompt()) as loom:
            loom.store.on_notice = out.note
            if loom.store.created:
                out.note(f"Created {settings.paths.store}. {loom.store.key.whereabouts(settings.paths)}")
            await body(loom, out, **arguments)

    return with_output(opened)


@contextmanager
def plain_failures(out: Output) -> Iterator[None]:
    # What a library logs, Python would print as it is, with whatever mail or key it quotes.
    logging.lastResort = _Unquoted(out)
    try:
        yield
    except LoomError as error:
        out.error(str(error))
        sys.exit(1)
    except (KeyboardInterrupt, asyncio.CancelledError):
        out.error("Stopped. All that was finished is saved.")
        sys.exit(1)
    except BrokenPipeError:
        out.abandon()
        sys.exit(1)
    except OSError as error:
        out.error(system_failure(error))
        sys.exit(1)
    except (click.ClickException, click.Abort, click.exceptions.Exit):
        raise
    except Exception as error:
        out.note(bug_frames(error))
        out.error(bug_verdict(error))
        sys.exit(1)


class _Unquoted(logging.Handler):
    def __init__(self, out: Output) -> None:
        super().__init__(logging.ERROR)
        self._out = out

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        where = f"{record.name} reported an error at {record.filename}:{record.lineno}."
        with suppress(OSError):
            self._out.note(f"{where}\n{bug_frames(error)}\n{type(error).__name__}" if error else where)


async def _until_signalled(work: Awaitable[None]) -> None:
    """A hang-up or `kill` unwinds like Ctrl+C, so that workers end and the store closes."""
    task = asyncio.current_task()
    assert task is not None
    for number in (signal.SIGHUP, signal.SIGTERM):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
    await work


def terminal_prompt() -> Prompt | None:
    """Asks for a secret without showing it, if there is a terminal to ask on."""
    if sys.stdin is None or not sys.stdin.isatty():
        return None
    return lambda label: str(click.prompt(label, hide_input=True, err=True))


def read_secret(label: str) -> str:
    """Typed unseen, or piped in. Never an argument, which other users and the shell's history could see."""
    prompt = terminal_prompt()
    return (prompt(label) if prompt else sys.stdin.readline()).strip()


def confirm(question: str, *, yes: bool) -> None:
    """Go on only with `--yes` or a typed yes."""
    if not yes and not (terminal_prompt() and click.confirm(question, err=True)):
        raise LoomError("Nothing was changed. Add --yes to go ahead.")


def time_option(
    loom: Loom, option: str, typed: str | None, *, past: bool = False, default: time = time()
) -> datetime | None:
    """A typed time in the user's zone. One that cannot be read is wrong usage."""
    with as_usage(option):
        return None if typed is None else parse_time(typed, loom.settings.clock.now(), past=past, default=default)


def span_options(
    loom: Loom, start: str | None, end: str | None, usual_start: datetime, usual_length: timedelta
) -> tuple[datetime, datetime]:
    """What `--from` and `--to` say."""
    begins = time_option(loom, "--from", start) or usual_start
    with as_usage("--to"):
        ends = parse_end(end, begins, loom.settings.clock.now()) if end else begins + usual_length
        check_span(begins, ends)
    return begins, ends


@contextmanager
def as_usage(option: str) -> Iterator[None]:
    """Bad input inside it is wrong usage of this option."""
    try:
        yield
    except BadInput as error:
        raise click.BadParameter(str(error), param_hint=option) from None
