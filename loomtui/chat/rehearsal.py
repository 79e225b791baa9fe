"""Prompts that are built and not sent: the preview, and the comparison of two strategies. Nothing is stored."""

import difflib
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass

from loomtui.chat import recall_only
from loomtui.chat.review import reviewed
from loomtui.chat.scope import Scope, Stage, caller_with
from loomtui.chat.speakers import NO_MODEL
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
    answers: tuple[str, str] | None = None  # of `a` and `b`, if they were asked for


class Rehearsal:
    def __init__(self, stage: Stage, runs: Runs) -> None:
        self._stage, self._runs, self._speakers = stage, runs, stage.speakers

    async def preview(self, conversation: Conversation | None, given: Input, *, strategy: str | None = None) -> Trace:
        """With `strategy`, a failure is raised; otherwise it falls back as a real turn would."""
        trace, _ = await self._rehearse(conversation, given, strategy, conversation.length if conversation else 0)
        return trace

    async def compare(
        self, a: str, b: str, *, conversation: str | None, turns: int, questions: Sequence[str], answers: bool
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
            given = Input(question, tuple(files))
            one, first = await self._try(thread, given, a, depth, answers)
            other, second = await self._try(thread, given, b, depth, answers)
            diff = list(difflib.unified_diff(_lines(one), _lines(other), a, b, lineterm="", n=1))
            both = (first, second) if answers else None
            results.append(Comparison(question, thread.id if thread else None, one, other, diff, both))
        return results

    async def _try(
        self, thread: Conversation | None, given: Input, name: str, depth: int, answering: bool
    ) -> tuple[Trace, str]:
        try:
            return await self._rehearse(thread, given, name, depth, answering=answering)
        except LoomError as error:
            return Trace(strategy=name, warnings=[str(error)]), ""

    async def _rehearse(
        self, thread: Conversation | None, given: Input, strategy: str | None, depth: int, *, answering: bool = False
    ) -> tuple[Trace, str]:
        """The trace of a turn, and with `answering` its reply."""
        model = thread.model if thread else None
        speaker = self._speakers.named(model)
        run = self._runs.preview(caller_with(speaker, project=thread.project if thread else None))
        scope = Scope(self._stage, run, speaker, thread.id if thread else None, depth)
        scope.recall_only, scope.calls_models = model == NO_MODEL, answering
        await scope.load()
        config = run.settings.config.chat
        async with AsyncExitStack() as stack:
            runner = StrategyRunner(scope, stack, given, thread.options if thread else {})
            name = strategy or (thread and thread.strategy) or config.strategy
            dialogue = await runner.build(name, fall_back=strategy is None)
            note_prompt(scope.trace, await dialogue.prompt())
            if runner.services.written_reply is not None or not answering:
                return scope.trace, runner.services.written_reply or ""
            if scope.speaker is None:
                return scope.trace, (await recall_only.answer(scope, runner.services, given.text))[0]
            text = (await dialogue.finish(config.tool_rounds)).text
            return scope.trace, await reviewed(runner, dialogue, text, config.tool_rounds)


_Case = tuple[Conversation | None, int, str, list[Attachment]]


def _past(db: Db, id: str | None, turns: int) -> list[_Case]:
    cases: list[_Case] = []
    for thread in [conversations.get(db, id)] if id else conversations.matching(db, [], turns):
        asked = messages.branch(db, thread.id, max(0, thread.length - 2 * turns), thread.length)[::2]
        cases = [(thread, one.depth, one.text, messages.attachments(db, one.id)) for one in asked] + cases
    return cases[-turns:]


def _lines(trace: Trace) -> list[str]:
    return [*trace.prompt.splitlines(), *(f"── tool {tool['function']['name']}" for tool in trace.tools)]
