"""The chat service."""

import asyncio
import builtins
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from loomtui.chat import hooks
from loomtui.chat.export import as_markdown
from loomtui.chat.rehearsal import Comparison, Rehearsal
from loomtui.chat.scope import Scope, Stage, caller_with
from loomtui.chat.speakers import NO_MODEL, Speaker
from loomtui.chat.trace import Trace
from loomtui.chat.turn import TurnRun, Watcher
from loomtui.domain.conversations import Attachment, ChatMessage, Conversation, Details, Ending
from loomtui.domain.errors import BadInput, LoomError, NotFound
from loomtui.domain.projects import project_name
from loomtui.domain.text import one_line, storable
from loomtui.ingest.attachments import read_attachment
from loomtui.memory import written
from loomtui.run.run import Runs
from loomtui.sandbox.worker.wire import Method
from loomtui.settings.sections.loop import JobConfig
from loomtui.settings.settings import Settings
from loomtui.store import conversations, messages, meta
from loomtui.store.db import Db, from_json, to_json
from loomtui.strategy.values import Input

MAX_MESSAGE = 1_000_000
_CURRENT = "chat.current"


def _unwatched(update: object) -> None:
    pass


class Chat:
    def __init__(self, settings: Settings, stage: Stage, runs: Runs) -> None:
        self._settings, self._stage, self._runs, self._speakers = settings, stage, runs, stage.speakers
        self._store = stage.store
        self._rehearsal = Rehearsal(stage, runs)
        self._turns: set[asyncio.Task[ChatMessage]] = set()

    async def new(
        self, *, strategy: str | None = None, model: str | None = None, project: str | None = None
    ) -> Conversation:
        if strategy:
            await self._stage.strategies.get(strategy)
        return await self._store.write(conversations.add, strategy, model, project_name(project))

    async def get(self, id: str) -> Conversation:
        return await self._store.read(conversations.get, id)

    async def list(self, query: str = "", limit: int = 500) -> builtins.list[Conversation]:
        """The latest first. With `query`, those whose title or messages hold all its words."""
        return await self._store.read(conversations.matching, storable(query).split()[:12], limit)

    async def current(self) -> Conversation:
        """The one that the app last had open, or a new one."""
        await self._recover()
        with suppress(NotFound):
            return await self.get(await self._store.read(meta.get, _CURRENT, ""))
        return await self.make_current((await self.new()).id)

    async def make_current(self, id: str) -> Conversation:
        conversation = await self.get(id)
        await self._store.write(meta.put, _CURRENT, id)
        return conversation

    async def messages(self, id: str, start: int = 0, stop: int = 2**62) -> builtins.list[ChatMessage]:
        """The current branch, or part of it."""
        return await self._store.read(messages.branch, id, start, stop)

    async def rename(self, id: str, title: str) -> Conversation:
        return await self._store.write(conversations.update, id, title=one_line(storable(title), 60))

    async def save_draft(self, id: str, text: str) -> None:
        await self._store.jot(conversations.update, id, draft=storable(text))

    async def set_model(self, id: str, name: str | None) -> Conversation:
        """`None` follows the config, and `"none"` is recall only."""
        return await self._store.write(conversations.update, id, model=one_line(storable(name or "")) or None)

    async def set_project(self, id: str, name: str | None) -> Conversation:
        """Its turns then belong to that project, and its context leaves the other projects out."""
        return await self._store.write(conversations.update, id, project=project_name(name))

    async def set_strategy(self, id: str, name: str) -> Conversation:
        """Raises if the old strategy's clean-up fails, but only after switching."""
        await self._stage.strategies.get(name)
        before = await self.get(id)
        after = await self._store.write(conversations.update, id, strategy=name)
        if self.strategy_of(before) != name:
            await self._clean_up(before)
        return after

    def strategy_of(self, conversation: Conversation) -> str:
        return conversation.strategy or self._settings.config.chat.strategy

    async def commands(self, id: str) -> dict[str, Method]:
        """The slash commands of this conversation's strategy. `send` carries one out."""
        with suppress(NotFound):
            if live := (await self._stage.strategies.get(self.strategy_of(await self.get(id)))).live:
                return live.description.commands
        return {}

    async def set_options(self, id: str, typed: dict[str, Any]) -> Conversation:
        version = (await self._stage.strategies.get(self.strategy_of(await self.get(id)))).usable()
        return await self._store.write(conversations.set_options, id, version.name, dict(version.parse(typed)))

    async def delete(self, id: str) -> None:
        """Its turns stay in memory as records until they are forgotten."""
        with suppress(LoomError):
            await self._clean_up(await self.get(id))
        await self._store.write(conversations.delete, id)

    async def attachment(self, path: str | Path) -> Attachment:
        return await asyncio.to_thread(read_attachment, Path(path), self._settings.clock.now())

    async def send(
        self,
        id: str,
        text: str,
        attachments: Sequence[Attachment] = (),
        *,
        instead_of: str | None = None,
        watch: Watcher = _unwatched,
        attended: bool = False,
        strict: bool = False,
    ) -> ChatMessage:
        """One turn; gives the reply, which may have failed. Cancelling keeps what was written so far.

        `instead_of` branches at one of the user's messages. With `attended`, a tool waits for its card's ruling.
        With `strict`, the reply fails if its strategy does, and no other strategy stands in.
        """
        if not text.strip():
            raise BadInput("There is nothing to send: the message is empty.")
        if len(text) > MAX_MESSAGE:
            raise BadInput(f"A message holds at most {MAX_MESSAGE:,} characters. Bring longer text in with `ingest`.")

        def ask(db: Db) -> str:
            depth, files = conversations.update(db, id, draft="").length, attachments
            if instead_of:
                depth, files = _on_branch(db, instead_of, "user").depth, files or messages.attachments(db, instead_of)
            details = to_json(Details(attachments=tuple(file.name for file in files)))
            question = messages.add(db, id, depth, "user", storable(text), details=details)
            messages.attach(db, question, files)
            return question

        return await self._start(id, ask, watch, attended, strict)

    async def job(self, name: str, job: JobConfig, options: dict[str, str]) -> str:
        """A job's turn, in a conversation of its own. Gives the reply, with any warnings. Raises if it fails."""
        listing = await self._stage.strategies.get(job.strategy or self._settings.config.chat.strategy)
        values = listing.usable().parse(job.options | options)
        conversation = await self.new(strategy=job.strategy, model=job.model, project=job.project)
        await self.rename(conversation.id, f"Job: {name}")
        await self.set_options(conversation.id, dict(values))
        reply = await self.send(conversation.id, job.prompt, strict=True)
        if reply.details.error:
            raise LoomError(reply.details.error)
        return "\n\n".join([reply.text, *(f"Warning: {warning}" for warning in reply.details.warnings)]).strip()

    async def regenerate(self, reply: str, *, watch: Watcher = _unwatched, attended: bool = False) -> ChatMessage:
        """Answer the same message again. The earlier reply stays, on a branch of its own."""

        def ask(db: Db) -> str:
            return messages.parent_of(db, _on_branch(db, reply, "assistant").id).id

        return await self._start((await self._store.read(messages.get, reply)).conversation, ask, watch, attended)

    async def show_branch(self, message: str) -> None:
        await self._store.write(messages.show, message)

    async def trace(self, reply: str) -> Trace:
        if stored := await self._store.read(messages.trace, reply):
            return from_json(stored, Trace)
        raise NotFound("This reply has no trace: it was cut off, or its prompt held something since forgotten.")

    async def preview(
        self, id: str | None, text: str, attachments: Sequence[Attachment] = (), *, strategy: str | None = None
    ) -> Trace:
        """The prompt that `send` would build. No model is called and nothing is stored."""
        given = Input(storable(text[:MAX_MESSAGE]), tuple(attachments))
        return await self._rehearsal.preview(await self.get(id) if id else None, given, strategy=strategy)

    async def compare(
        self,
        a: str,
        b: str,
        *,
        conversation: str | None = None,
        turns: int = 3,
        questions: Sequence[str] = (),
        answers: bool = False,
    ) -> builtins.list[Comparison]:
        """Each of `a` and `b` is `NAME` or `NAME@VERSION`. With `answers`, the models are really called."""
        asked = [storable(question) for question in questions]
        return await self._rehearsal.compare(
            a, b, conversation=conversation, turns=turns, questions=asked, answers=answers
        )

    async def export(self, id: str) -> str:
        return as_markdown(await self.get(id), await self.messages(id))

    async def close(self) -> None:
        """Replies under way are stopped and stored while the store is still open."""
        for turn in self._turns:
            if not turn.cancelling():
                turn.cancel()
        await asyncio.gather(*self._turns, return_exceptions=True)

    async def _clean_up(self, conversation: Conversation) -> None:
        with suppress(NotFound):  # Its file is gone.
            speaker = self._speakers.named(conversation.model)
            await hooks.clean_up(self._stage, self._runs, speaker, conversation, self.strategy_of(conversation))

    async def _start(
        self, id: str, ask: Callable[[Db], str], watch: Watcher, attended: bool, strict: bool = False
    ) -> ChatMessage:
        turn = asyncio.create_task(self._turn(id, ask, watch, attended, strict))
        self._turns.add(turn)
        turn.add_done_callback(self._turns.discard)
        try:
            return await asyncio.shield(turn)
        except asyncio.CancelledError:
            if not turn.cancelling():  # Once only: a second would cut short the storing of the reply.
                turn.cancel()
            await asyncio.wait([turn])
            raise

    async def _turn(
        self, id: str, ask: Callable[[Db], str], watch: Watcher, attended: bool, strict: bool
    ) -> ChatMessage:
        await self._recover()
        conversation = await self.get(id)
        speaker = self._speakers.named(conversation.model)
        async with self._runs.start(
            "chat", caller=caller_with(speaker, attended=attended, project=conversation.project)
        ) as run:
            beginning = asyncio.ensure_future(self._store.write(_begin, ask, speaker))
            try:
                question, reply, files = await asyncio.shield(beginning)
            except asyncio.CancelledError:
                await self._store.write(self._abandon, (await beginning)[1].id)
                raise
            scope = Scope(self._stage, run, speaker, id, question.depth, strict=strict)
            scope.recall_only = conversation.model == NO_MODEL
            return await TurnRun(scope, conversation, question, reply, watch).run(Input(question.text, tuple(files)))

    async def _recover(self) -> None:
        """Replies whose process died are kept as stopped."""
        for id, writer in (await self._store.read(messages.being_written)).items():
            if not (self._turns if writer == os.getpid() else _running(writer)):
                await self._store.write(self._abandon, id)

    def _abandon(self, db: Db, id: str) -> None:
        if messages.get(db, id).status is Ending.WRITING:
            messages.update(db, id, status=Ending.STOPPED.value)
        messages.update(db, id, writer=None)
        written.file_message(db, messages.parent_of(db, id), self._settings.config.me.name or None)


def _begin(
    db: Db, ask: Callable[[Db], str], speaker: Speaker | None
) -> tuple[ChatMessage, ChatMessage, list[Attachment]]:
    """A message and its reply are stored together, so that roles always take turns."""
    question = messages.get(db, ask(db))
    author = {"model": speaker.name, "remote": speaker.remote} if speaker else {}
    place = question.conversation, question.depth + 1
    reply = messages.add(db, *place, "assistant", "", status=Ending.WRITING.value, writer=os.getpid(), **author)
    return question, messages.get(db, reply), messages.attachments(db, question.id)


def _on_branch(db: Db, id: str, role: str) -> ChatMessage:
    message = messages.get(db, id)
    if message.role != role:
        raise BadInput(f"{id} is not a message of the {role}.")
    if not messages.is_shown(db, id):
        messages.show(db, id)
    return message


def _running(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError:
        return False
    return True
