"""Joins the chunks of a streamed reply."""

from typing import Any

from loomtui.domain.text import storable
from loomtui.models.gateway import Answer
from loomtui.models.values import Delta, ToolCall


class Draft:
    """A reply while its chunks arrive."""

    def __init__(self) -> None:
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.usage: tuple[int, int] | None = None
        self.cost: float | None = None  # as the provider bills it, if it says
        self.truncated = False
        self._blocks: list[Answer] = []
        self._unsigned = ""
        self._details: list[Answer] = []
        self._calls: list[dict[str, str]] = []
        self._open: dict[int, dict[str, str]] = {}

    def add(self, chunk: Answer) -> Delta | None:
        if any(usage := chunk.get("usage", ())):
            self.usage = (usage[0], usage[1])
        if chunk.get("cost") is not None:
            self.cost = chunk["cost"]
        for fragment in chunk.get("thinking_blocks") or ():
            self._add_to_thinking(fragment)
        self._details += chunk.get("reasoning_details") or ()
        self.truncated |= chunk.get("finish") == "length"
        for fragment in chunk.get("calls", ()):
            self._add_to_call(fragment)
        delta = Delta(storable(chunk.get("text") or ""), storable(chunk.get("reasoning") or ""))
        self.text.append(delta.text)
        self.reasoning.append(delta.reasoning)
        return delta if delta.text or delta.reasoning else None

    def calls(self) -> tuple[ToolCall, ...]:
        return tuple(ToolCall(call["id"], call["name"], call["arguments"] or "{}") for call in self._calls)

    def signed_reasoning(self) -> dict[str, Any]:
        """The fields that must go back unchanged with this reply's tool calls."""
        fields = {"thinking_blocks": self._blocks, "reasoning_details": self._details}
        return {name: value for name, value in fields.items() if value}

    def _add_to_call(self, fragment: Answer) -> None:
        """Fragments join by index, but some providers give every call index 0, so a new id starts a new call."""
        call = self._open.get(fragment["index"])
        if call is None or (fragment["id"] and fragment["id"] != call["id"]):
            call = {"id": fragment["id"] or f"call_{len(self._calls)}", "name": "", "arguments": ""}
            self._open[fragment["index"]] = call
            self._calls.append(call)
        call["name"] = call["name"] or storable(fragment["name"] or "")
        call["arguments"] += storable(fragment["arguments"] or "")

    def _add_to_thinking(self, fragment: Answer) -> None:
        """Anthropic streams a block's text and then its signature, which ends it. A redacted block comes whole."""
        if fragment.get("type") == "redacted_thinking":
            self._blocks.append({"type": "redacted_thinking", "data": fragment.get("data")})
            return
        self._unsigned += fragment.get("thinking") or ""
        if fragment.get("signature"):
            self._blocks.append({"type": "thinking", "thinking": self._unsigned, "signature": fragment["signature"]})
            self._unsigned = ""
