"""Sends a model's reasoning back with the tool calls that it led to.

DeepSeek answers 400 to a tool result unless the call comes back with its `reasoning_content`. Anthropic wants its
signed thinking blocks, and OpenRouter its `reasoning_details`. Others, such as Groq, refuse a message with such fields.
Callers need to know none of this: they send the plain call, and its id finds the reasoning here.
"""

from collections.abc import Sequence
from typing import Any

from loomtui.models.values import Message

_REMEMBERED_CALLS = 64
_WANT_REASONING_TEXT = ("deepseek", "moonshot", "kimi", "mistral/")  # parts of a model's name


class Thoughts:
    def __init__(self, model: str, *, ollama: bool) -> None:
        name = model.lower()
        self._wants_text = not ollama and not name.startswith("groq/") and any(map(name.count, _WANT_REASONING_TEXT))
        self._insists = self._wants_text and "deepseek" in name
        self._by_call: dict[str, dict[str, Any]] = {}

    def keep(self, call_id: str, text: str, signed: dict[str, Any]) -> None:
        """`signed` holds the message fields that a provider sent for the purpose of getting them back."""
        self._by_call[call_id] = signed | ({"reasoning_content": text} if text and self._wants_text else {})
        if len(self._by_call) > _REMEMBERED_CALLS:
            del self._by_call[next(iter(self._by_call))]

    def restored(self, messages: Sequence[Message]) -> list[Message]:
        restored = []
        for message in messages:
            if message.get("tool_calls"):
                # The reasoning of an earlier turn is gone. DeepSeek takes a blank in its place.
                blank = {"reasoning_content": " "} if self._insists else {}
                message = blank | self._by_call.get(message["tool_calls"][0]["id"], {}) | message
            restored.append(message)
        return restored
