import os
import select
import stat
import sys
from pathlib import Path

import click

from loomtui.cli.frame import with_loom
from loomtui.cli.output import Output
from loomtui.domain.conversations import Attachment, ChatMessage
from loomtui.domain.errors import BadInput, NotFound
from loomtui.domain.text import storable
from loomtui.loom import Loom
from loomtui.sandbox.start import start_forkserver

_MAX_PIPED = 1_000_000
_PIPE_PATIENCE = 3  # seconds


@click.command()
@click.argument("text", required=False)
@click.option("--strategy", metavar="NAME", help="By default, [chat] strategy.")
@click.option("--model", metavar="NAME", help="Another model, or none for recall only.")
@click.option("-o", "--option", "options", multiple=True, metavar="KEY=VALUE", help="An option of the strategy.")
@click.option("--project", metavar="NAME", help="Put the conversation in this project.")
@click.option("--attach", multiple=True, type=click.Path(path_type=Path), help="A file or an image.")
@click.option("-c", "--continue", "carry_on", is_flag=True, help="Carry on the latest conversation.")
@click.option("--conversation", metavar="ID", help="Carry on this conversation.")
@click.option("--preview", is_flag=True, help="Print the prompt instead of sending it.")
@with_loom
async def command(
    loom: Loom,
    out: Output,
    text: str | None,
    strategy: str | None,
    model: str | None,
    options: tuple[str, ...],
    project: str | None,
    attach: tuple[Path, ...],
    carry_on: bool,
    conversation: str | None,
    preview: bool,
) -> None:
    """Ask one question, with memory behind it.

    Piped input goes with the question. Alone, it is the question.

    \b
    loomtui ask "When do we launch?"
    git diff | loomtui ask "Does this break a constraint?"
    loomtui ask "What does the contract say?" --strategy documents -o passages=20
    """
    start_forkserver()
    if any("=" not in option for option in options):
        raise click.BadParameter("write each as KEY=VALUE.", param_hint="--option")
    piped = _piped(out, patient=text in (None, "-"))
    files = [await loom.chat.attachment(path) for path in attach]
    if text in (None, "-"):
        text = piped
    elif piped.strip():
        files.append(Attachment("piped input", "text/plain", piped))
    if not text or not text.strip():
        raise click.UsageError("Give a question, or pipe one in.")

    id = await _conversation(loom, conversation, carry_on)
    if preview:
        if model or options or project:
            raise click.UsageError(
                "--preview shows a conversation as it is: it takes no --model, --option or --project."
            )
        trace = await loom.chat.preview(id, text, files, strategy=strategy)
        out.result(trace, trace.prompt)
        return
    if id and strategy:
        await loom.chat.set_strategy(id, strategy)
    id = id or (await loom.chat.new(strategy=strategy)).id
    if model:
        await loom.chat.set_model(id, model)
    if project is not None:
        await loom.chat.set_project(id, project)
    if options:
        await loom.chat.set_options(id, dict(option.split("=", 1) for option in options))
    printer = _Printer(out)
    printer.finish(await loom.chat.send(id, text, files, watch=lambda update: printer.show(update.reply.text)))


async def _conversation(loom: Loom, id: str | None, carry_on: bool) -> str | None:
    if id or not carry_on:
        return id
    if latest := await loom.chat.list(limit=1):
        return latest[0].id
    raise NotFound("There is no conversation to carry on yet.")


def _piped(out: Output, *, patient: bool) -> str:
    """A pipe that stays silent, as one inherited from a script may, is not waited on for long."""
    if sys.stdin is None or sys.stdin.isatty():
        return ""
    is_file = stat.S_ISREG(os.fstat(sys.stdin.fileno()).st_mode)
    if not (patient or is_file or select.select([sys.stdin], [], [], _PIPE_PATIENCE)[0]):
        out.note(f"Nothing was piped in within {_PIPE_PATIENCE} s. To wait for a slow pipe, give - as the question.")
        return ""
    data = sys.stdin.buffer.read(_MAX_PIPED + 1)
    if len(data) > _MAX_PIPED:
        raise BadInput(f"Piped input is limited to {_MAX_PIPED:,} bytes. Bring longer text in with `loomtui ingest`.")
    return storable(data.decode(errors="replace"))


class _Printer:
    def __init__(self, out: Output) -> None:
        self._out = out
        self._printed = 0

    def show(self, text: str) -> None:
        if not self._out.json and len(text) > self._printed:
            self._out.write(text[self._printed :])
            self._printed = len(text)

    def finish(self, reply: ChatMessage) -> None:
        out, details = self._out, reply.details
        cards = [use.card for use in details.tools if use.status == "card"]
        if self._printed:
            out.write("\n")
        result = {
            "text": reply.text,
            "citations": [citation.id for citation in details.citations],
            "strategy": reply.strategy,
            "warnings": details.warnings,
            "sources": details.citations,
            "cards": cards,
            "conversation": reply.conversation,
            "message": reply.id,
            "model": reply.model,
            "tokens": reply.tokens,
            "cost": reply.cost,
            "error": details.error,
        }
        sources = "".join(f"\n[{citation.id}] {citation.label}" for citation in details.citations if reply.model)
        out.result(result, sources)
        for warning in details.warnings:
            out.note(f"Warning: {warning}")
        for card in cards:
            out.note(f"Card {card} waits for you: loomtui cards show {card}")
        if details.error:
            out.note(f"loomtui: {details.error}")
            out.failed = True
