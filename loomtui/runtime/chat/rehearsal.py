"""Prompts that are built and not sent: the preview, and the comparison of two strategies. Nothing is changed."""

import difflib
from collections.abc import Sequence
from contextlib import AsyncExitStack
from dataclasses import dataclass
from typing import TYPE_CHECKING

from loomtui.domain.conversations import Attachment, Conversation
from loomtui.domain.errors import LoomError, NotFound
from loomtui.domain.runs import Run
from loomtui.runtime.chat.director import Director
from loomtui.runtime.chat.scope import Scope
from loomtui.runtime.chat.speakers import speaker_for
from loomtui.runtime.chat.trace import Trace
from loomtui.runtime.chat.turn import note_prompt
from loomtui.store import conversations, messages
from loomtui.store.db import Db
from loomtui.strategy.values import Input

if TYPE_CHECKING:
    from loomtui.runtime.runtime import Runtime


@dataclass(frozen=True, slots=True)
class Comparison:
    question: str
    conversation: str | None
    a: Trace
    b: Trace
    diff: list[str]  # of the two prompts, unified; empty where they are the same


async def preview(
    runtime: "Runtime",
    conversation: Conversation | None,
    given: Input,
    *,
    strategy: str | None = None,
    depth: int | None = None,
) -> Trace:
    """With `strategy`, a failure is raised; otherwise it falls back as a real turn would."""
    run = Run("preview", "preview", "user", runtime.settings.clock.now(), dry=True)
    scope = Scope(runtime, run, speaker_for(runtime, conversation.model if conversation else None))
    if conversation:
        scope.conversation, scope.depth = conversation.id, conversation.length if depth is None else depth
    await scope.load()
    name = strategy or (conversation and conversation.strategy) or runtime.settings.config.chat.strategy
    async with AsyncExitStack() as stack:
        director = Director(scope, stack, given, conversation.options if conversation else {})
        dialogue = await director.build(name, fall_back=strategy is None)
        note_prompt(scope.trace, await dialogue.prompt())
    return scope.trace


async def compare(
    runtime: "Runtime", a: str, b: str, *, conversation: str | None, turns: int, questions: Sequence[str]
) -> list[Comparison]:
    """Past turns get the history that they had, and memory as it is now."""
    for name in (a, b):
        (await runtime.strategies.get(name)).usable()
    cases: list[_Case] = [(None, 0, question, []) for question in questions]
    cases = cases or await runtime.store.read(_past, conversation, turns)
    if not cases:
        raise NotFound("There are no past turns to replay yet. Chat first, or give a question to try.")
    results = []
    for thread, depth, question, files in cases:
        one, other = [await _try(runtime, thread, Input(question, tuple(files)), name, depth) for name in (a, b)]
        diff = list(difflib.unified_diff(_lines(one), _lines(other), a, b, lineterm="", n=1))
        results.append(Comparison(question, thread.id if thread else None, one, other, diff))
    return results


_Case = tuple[Conversation | None, int, str, list[Attachment]]


def _past(db: Db, id: str | None, turns: int) -> list[_Case]:
    cases: list[_Case] = []
    for thread in [conversations.get(db, id)] if id else conversations.matching(db, [], turns):
        asked = messages.branch(db, thread.id, max(0, thread.length - 2 * turns), thread.length)[::2]
        cases = [(thread, one.depth, one.text, messages.attachments(db, one.id)) for one in asked] + cases
    return cases[-turns:]


async def _try(runtime: "Runtime", thread: Conversation | None, given: Input, name: str, depth: int) -> Trace:
    try:
        return await preview(runtime, thread, given, strategy=name, depth=depth)
    except LoomError as error:
        return Trace(strategy=name, warnings=[str(error)])


def _lines(trace: Trace) -> list[str]:
    return [*trace.prompt.splitlines(), *(f"── tool {tool['function']['name']}" for tool in trace.tools)]
