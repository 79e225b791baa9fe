"""Prompts that are built and not sent: the preview, and the comparison of two strategies. Nothing is changed."""

import difflib
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass

from loomtui.chat.scope import Scope, Stage, caller_with
from loomtui.chat.speakers import Speakers
from loomtui.chat.strategy_runner import StrategyRunner
from loomtui.chat.trace import Trace
from loomtui.chat.turn import note_prompt
from loomtui.domain.conversations import Attachment, Conversation
from loomtui.domain.errors import LoomError, NotFound
from loomtui.run.run import Runs
from loomtui.store import conversations, messages
from loomtui.store.db import Db
from loomtui.strategy.values import Input


@dataclass(frozen=True, slots=True)
class Comparison:
    question: str
    conversation: str | None
    a: Trace
    b: Trace
    diff: list[str]  # of the two prompts, unified; empty where they are the same


class Rehearsal:
    def __init__(self, stage: Stage, runs: Runs, speakers: Speakers) -> None:
        self._stage, self._runs, self._speakers = stage, runs, speakers

    async def preview(
        self, conversation: Conversation | None, given: Input, *, strategy: str | None = None, depth: int | None = None
    ) -> Trace:
        """With `strategy`, a failure is raised; otherwise it falls back as a real turn would."""
        speaker = self._speakers.named(conversation.model if conversation else None)
        scope = Scope(self._stage, self._runs.preview(caller_with(speaker)), speaker)
        if conversation:
            scope.conversation, scope.depth = conversation.id, conversation.length if depth is None else depth
        await scope.load()
        name = strategy or (conversation and conversation.strategy) or scope.run.settings.config.chat.strategy
        async with AsyncExitStack() as stack:
            runner = StrategyRunner(scope, stack, given, conversation.options if conversation else {})
            dialogue = await runner.build(name, fall_back=strategy is None)
            note_prompt(scope.trace, await dialogue.prompt())
        return scope.trace

    async def compare(
        self, a: str, b: str, *, conversation: str | None, turns: int, questions: Sequence[str]
    ) -> list[Comparison]:
        """Past turns get the history that they had, and memory as it is now."""
        for name in (a, b):
            (await self._stage.strategies.get(name)).usable()
        cases: list[_Case] = [(None, 0, question, []) for question in questions]
        cases = cases or await self._stage.store.read(_past, conversation, turns)
        if not cases:
            raise NotFound("There are no past turns to replay yet. Chat first, or give a question to try.")
        results = []
        for thread, depth, question, files in cases:
            one, other = [await self._try(thread, Input(question, tuple(files)), name, depth) for name in (a, b)]
            diff = list(difflib.unified_diff(_lines(one), _lines(other), a, b, lineterm="", n=1))
            results.append(Comparison(question, thread.id if thread else None, one, other, diff))
        return results

    async def _try(self, thread: Conversation | None, given: Input, name: str, depth: int) -> Trace:
        try:
            return await self.preview(thread, given, strategy=name, depth=depth)
        except LoomError as error:
            return Trace(strategy=name, warnings=[str(error)])


_Case = tuple[Conversation | None, int, str, list[Attachment]]


def _past(db: Db, id: str | None, turns: int) -> list[_Case]:
    cases: list[_Case] = []
    for thread in [conversations.get(db, id)] if id else conversations.matching(db, [], turns):
        asked = messages.branch(db, thread.id, max(0, thread.length - 2 * turns), thread.length)[::2]
        cases = [(thread, one.depth, one.text, messages.attachments(db, one.id)) for one in asked] + cases
    return cases[-turns:]


def _lines(trace: Trace) -> list[str]:
    return [*trace.prompt.splitlines(), *(f"── tool {tool['function']['name']}" for tool in trace.tools)]
