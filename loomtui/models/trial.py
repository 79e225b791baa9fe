"""Tries a model for real, in the three ways that loomtui uses one, and says what will not work."""

from dataclasses import dataclass
from typing import Literal

from loomtui.models.errors import MalformedOutput, NoTools, Rejected
from loomtui.models.model import Model, Options
from loomtui.models.values import Message, Tool

_ANSWER_TOKENS = 200
_SMALL_WINDOW = 4096
_NO_TOOLS = "so chat can answer from recalled memory but cannot search further or draft anything"
_TOOL: Tool = {
    "type": "function",
    "function": {
        "name": "look_up",
        "description": "Look up the date of an event.",
        "parameters": {"type": "object", "properties": {"event": {"type": "string"}}, "required": ["event"]},
    },
}


@dataclass(frozen=True, slots=True)
class _Sorted:
    kind: Literal["question", "promise"]


@dataclass(frozen=True, slots=True)
class Trial:
    model: str
    window: int
    problems: tuple[str, ...]  # a sentence for each thing that will not work

    def __str__(self) -> str:
        answers = f"{self.model} answers, with a window of {self.window:,} tokens."
        return " ".join((answers, *(self.problems or ["Tool calls and structured answers work."])))


async def try_out(model: Model) -> Trial:
    """Takes four short requests. Raises a `ModelError` if the model cannot be used at all."""
    options = Options(max_tokens=_ANSWER_TOKENS, reasoning_effort=await model.background_effort())
    reply = await model.complete([{"role": "user", "content": "Say OK."}], **options)
    problems = [
        None if reply.text.strip() else "Its reply held no text, so chat may stay empty.",
        await _try_tools(model),
        await _try_structure(model, options),
    ]
    window = (await model.info()).window
    if window < _SMALL_WINDOW:
        problems.append(f"Little memory fits in that window: serve it with {_SMALL_WINDOW:,} tokens or more.")
    return Trial(model.name, window, tuple(filter(None, problems)))


async def _try_tools(model: Model) -> str | None:
    """With the effort that chat uses, and with the result sent back: that is where thinking models fail."""
    if not (await model.info()).tools:
        return f"It takes no tools, {_NO_TOOLS}."
    messages: list[Message] = [{"role": "user", "content": "When is the launch? Call look_up to find out."}]
    try:
        reply = await model.complete(messages, tools=[_TOOL], max_tokens=_ANSWER_TOKENS)
        if not reply.tool_calls and reply.truncated:
            return "Its reply was cut off before it called a tool, so that could not be tried."
        if not reply.tool_calls:
            return "It did not call a tool when asked to, so chat may not search further or draft anything."
        call = reply.tool_calls[0]
        made = {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": '{"event": "launch"}'}}
        messages.append({"role": "assistant", "content": reply.text or None, "tool_calls": [made]})
        messages.append({"role": "tool", "tool_call_id": call.id, "content": "9 April"})
        await model.complete(messages, tools=[_TOOL], max_tokens=_ANSWER_TOKENS)
    except NoTools:
        return f"It takes no tools, {_NO_TOOLS}."
    except Rejected as error:
        return f"A tool call failed, {_NO_TOOLS}: {error}"
    return None


async def _try_structure(model: Model, options: Options) -> str | None:
    asked = [{"role": "user", "content": "Is this a question or a promise? I will send it on Thursday."}]
    try:
        await model.structured(asked, _Sorted, **options)
    except (MalformedOutput, Rejected) as error:
        return f"It gave no structured answer, so it cannot read mail or draft replies in the background: {error}"
    return None
