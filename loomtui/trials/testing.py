"""`strategy test`: runs each of a strategy's tests on a fresh store, and says what was not as expected."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field

from loomtui.domain.conversations import ChatMessage
from loomtui.domain.errors import LoomError
from loomtui.domain.text import one_line
from loomtui.loom import Loom
from loomtui.models.errors import ModelError
from loomtui.models.values import Reply, ToolCall
from loomtui.settings.settings import Settings
from loomtui.trials.cases import Answer, Case, FixtureClaim, Texts, each
from loomtui.trials.fixture import fill, fixture
from loomtui.trials.scripted import Request, ScriptedSpeakers


@dataclass(slots=True)
class Result:
    strategy: str
    test: str
    ok: bool = True
    failures: list[str] = field(default_factory=list)
    printed: list[str] = field(default_factory=list)


async def run_case(settings: Settings, name: str, case: Case) -> Result:
    result, left = Result(name, case.name), list(case.replies)

    def script(request: Request) -> Reply:
        if left:
            return _reply(left.pop(0))
        if request.schema is not None:
            raise ModelError("The test has no reply left for this structured call. Add { json = ... } to `replies`.")
        return Reply("OK.")

    speakers = ScriptedSpeakers(script, case.models, case.model)
    try:
        async with fixture(settings, name, speakers, case.options) as loom:
            await _perform(loom, name, case, speakers, result)
    except LoomError as error:
        result.failures.append(str(error))
    if left and not result.failures:
        result.failures.append(f"{len(left)} of the scripted replies were never asked for.")
    result.ok = not result.failures
    return result


def _reply(answer: str | Answer) -> Reply:
    if isinstance(answer, str):
        return Reply(answer)
    if answer.tool:
        return Reply(tool_calls=(ToolCall("scripted", answer.tool, json.dumps(answer.arguments, default=str)),))
    return Reply(json.dumps(answer.json, default=str))


async def _perform(loom: Loom, name: str, case: Case, speakers: ScriptedSpeakers, result: Result) -> None:
    """One tick over the material, and then the turns."""
    claims = [FixtureClaim(text=claim) if isinstance(claim, str) else claim for claim in case.claims]
    await fill(loom, claims, case.notes, case.mail)
    ticked = await loom.loop.tick()
    result.printed += ticked.printed
    result.failures += ticked.problems.values()
    result.failures += await _wrong_verdicts(loom, case)

    replies = await _turns(loom, name, case, result)
    warnings = [warning for reply in replies for warning in reply.details.warnings]
    prompt = speakers.requests[-1].text if speakers.requests else ""
    text = replies[-1].text if replies else ""
    result.failures += _compared("The last prompt", prompt, case.prompt_has, case.prompt_lacks)
    result.failures += _compared("The reply", text, case.reply_has, case.reply_lacks)
    result.failures += _compared("The log", "\n".join(result.printed), case.log_has)
    result.failures += _compared("The warnings", "\n".join(warnings), case.warning_has)
    called = [request.model for request in speakers.requests]
    if case.called not in (None, called):
        result.failures.append(f"The models called were {called}, not {case.called}.")
    used = [use.name for reply in replies[-1:] for use in reply.details.tools if use.status in ("done", "card")]
    if case.tools not in (None, used):
        result.failures.append(f"The tools used were {used}, not {case.tools}.")
    titles = [card.title for card in await loom.cards.list()]
    if case.cards is not None:
        missing = [part for part in case.cards if not any(part in title for title in titles)]
        if missing or len(titles) != len(case.cards):
            result.failures.append(f"The cards are {titles}, not {case.cards}.")


async def _turns(loom: Loom, name: str, case: Case, result: Result) -> list[ChatMessage]:
    conversation = await loom.chat.new(strategy=name)
    await loom.chat.set_options(conversation.id, case.options)
    replies = []
    for question in each(case.ask):
        reply = await loom.chat.send(conversation.id, question, strict=True)
        trace = await loom.chat.trace(reply.id)
        result.printed += trace.logs
        result.failures += [*filter(None, [reply.details.error]), *trace.mistakes]
        replies.append(reply)
    return replies


async def _wrong_verdicts(loom: Loom, case: Case) -> list[str]:
    items, wrong = {item.id: item for item in await loom.inbox.items(bulk=True)}, []
    for number, mail in enumerate(case.mail, 1):
        label = f"Mail {number} ({one_line(mail.subject or mail.text, 40)})"
        if (item := items.get(f"r{number}")) is None:
            continue  # It is from the user.
        if mail.needs not in (None, item.needs):
            wrong.append(f"{label} needs {item.needs}, not {mail.needs}. {item.decided_by} said: {item.why}")
        if mail.priority not in (None, item.priority):
            wrong.append(f"{label} has priority {item.priority}, not {mail.priority}.")
        wrong += _compared(f"The reason for {label.lower()}", item.why, mail.why_has)
    return wrong


def _compared(what: str, text: str, has: Texts, lacks: Texts = "") -> Iterator[str]:
    for part in each(has):
        if part not in text:
            yield f"{what} does not hold {part!r}. It is: {one_line(text, 300) or '(empty)'}"
    for part in each(lacks):
        if part in text:
            yield f"{what} holds {part!r}, and should not."
