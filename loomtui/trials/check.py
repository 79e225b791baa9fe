"""`strategy check`: calls every hook of a strategy on sample material, with a model that says anything that fits."""

import json

from loomtui.chat import placeholders
from loomtui.domain.errors import LoomError
from loomtui.loom import Loom
from loomtui.models.errors import ModelError
from loomtui.models.values import Reply, ToolCall
from loomtui.sandbox.versions import Version
from loomtui.settings.settings import Settings
from loomtui.trials.cases import FixtureClaim, FixtureMail
from loomtui.trials.fixture import fill, fixture
from loomtui.trials.scripted import Request, ScriptedSpeakers

# All of this is fictional.
_CLAIMS = [
    FixtureClaim(text="Launch the product this spring", kind="goal"),
    FixtureClaim(text="Launch on 9 April", kind="decision", about="launch/date"),
    FixtureClaim(text="Write the launch notes", kind="task"),
]
_NOTES = ["The launch plan: what we should do next is to book the venue."]
_MAILS = [
    FixtureMail(sender="Ana Ruiz <ana@example.org>", subject="Invoice 12", text="Could you pay this by Friday?"),
    FixtureMail(sender="news@example.net", subject="This week's news", text="Ten tips for spring.", bulk=True),
]
_QUESTION = "What should I do next for the launch?"
_MODEL_FAILED = "The model failed, as a check of on_error."
_TICK_HOOKS = {"triage", "on_ingest", "judge"}
_TRIED_TOOLS = {"memory_search": {"query": "launch"}, "memory_state": {}, "cards_list": {}, "tasks_list": {}}


async def problems_of(settings: Settings, version: Version) -> list[str]:
    """All that went wrong, each with its file and line. Its own tools and commands are left to its tests."""
    script = _Script()
    speakers = ScriptedSpeakers(script, list(settings.config.models))
    problems = [str(mistake) for mistake in version.mistakes]
    async with fixture(settings, version.name, speakers, settings.config.loop.options.get(version.name, {})) as loom:
        await fill(loom, _CLAIMS, _NOTES, _MAILS)
        if _TICK_HOOKS & version.description.hooks.keys():
            problems += "\n".join((await loom.loop.tick()).problems.values()).splitlines()
        try:
            problems += await _converse(loom, version, script)
        except LoomError as error:
            problems.append(str(error))
    return list(dict.fromkeys(problems))


async def _converse(loom: Loom, version: Version, script: "_Script") -> list[str]:
    """A first turn, one that the strategy misses, one more, one whose model fails, and a change of strategy."""
    chat, hooks = loom.chat, version.description.hooks
    id = (await chat.new(strategy=version.name)).id

    async def turn() -> list[str]:
        reply = await chat.send(id, _QUESTION, strict=True)
        errors = [error for error in [reply.details.error] if error and _MODEL_FAILED not in error]
        return [*errors, *(await chat.trace(reply.id)).mistakes]

    if problems := await turn():
        return problems
    if "replay" in hooks:
        await chat.set_strategy(id, "window")
        await turn()
        await chat.set_strategy(id, version.name)
    problems += await turn()
    if "on_error" in hooks:
        script.fails = True
        problems += await turn()
        script.fails = False
    await chat.set_strategy(id, "window" if version.name != "window" else "recall")
    return problems


class _Script:
    """It uses one tool where it is offered any that it knows, so that `on_tool_call` is called."""

    fails = False

    def __call__(self, request: Request) -> Reply:
        if self.fails:
            raise ModelError(_MODEL_FAILED)
        if request.schema is not None:
            return Reply(json.dumps(placeholders.fitting(request.schema)))
        for name, arguments in _TRIED_TOOLS.items():
            if name in request.tools and request.messages[-1]["role"] != "tool":
                return Reply(tool_calls=(ToolCall("check", name, json.dumps(arguments)),))
        return Reply("Book the venue, since the launch is on 9 April [c2].")
