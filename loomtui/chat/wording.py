"""Slots and tool calls as the messages of a chat request, and what those cost."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from loomtui.chat.trace import as_json, text_of
from loomtui.domain.conversations import Attachment, ToolUse
from loomtui.models.tokens import count_tokens
from loomtui.models.values import Message, Tool
from loomtui.strategy.slots import Item, Slot

PER_MESSAGE = 5  # a chat template's marks around each message
PER_IMAGE = 1600


@dataclass(frozen=True, slots=True)
class Round:
    """What the model wrote and called in one go, with the results."""

    text: str
    uses: tuple[ToolUse, ...]
    ids: tuple[str, ...]


def tokens_of(messages: Iterable[Message], tools: Sequence[Tool] = ()) -> int:
    total = count_tokens(as_json(tools)) if tools else 0
    for message in messages:
        total += PER_MESSAGE + count_tokens(text_of(message))
        if isinstance(message["content"], list):
            total += PER_IMAGE * (len(message["content"]) - 1)
        if calls := message.get("tool_calls"):
            total += sum(PER_MESSAGE + count_tokens(as_json(call["function"])) for call in calls)
    return total


def user_message(text: str, images: Sequence[Attachment] = ()) -> Message:
    parts = [{"type": "image_url", "image_url": {"url": f"data:{one.media_type};base64,{one.data}"}} for one in images]
    return {"role": "user", "content": [{"type": "text", "text": text}, *parts] if parts else text}


def round_messages(round: Round, *, native: bool) -> list[Message]:
    """Providers refuse tool messages in a request that offers no tools, so without `native` they become text."""
    if not native:
        results = "\n\n".join(f"{use.name} {as_json(use.arguments)} gave:\n{use.result}" for use in round.uses)
        said = round.text or "I will use my tools."
        return [{"role": "assistant", "content": said}, {"role": "user", "content": results}]
    pairs = list(zip(round.ids, round.uses, strict=True))
    calls = [
        {"id": id, "type": "function", "function": {"name": use.name, "arguments": as_json(use.arguments)}}
        for id, use in pairs
    ]
    answers = [{"role": "tool", "tool_call_id": id, "content": use.result} for id, use in pairs]
    return [{"role": "assistant", "content": round.text or None, "tool_calls": calls}, *answers]


def item_messages(item: Item, numbers: Iterator[int], *, native: bool) -> list[Message]:
    assert item.message is not None
    said: Message = {"role": item.message.role, "content": item.message.text or "(nothing)"}
    if not (native and item.message.tools and item.message.role == "assistant"):
        return [said]
    ids = tuple(f"past{next(numbers):05d}" for _ in item.message.tools)  # Mistral takes nine letters and digits.
    return [*round_messages(Round("", item.message.tools, ids), native=True), said]


def item_tokens(item: Item, *, native: bool, alone: bool) -> int:
    """`alone`: the slot also holds messages, so a text may become a message of its own."""
    if item.message:
        return tokens_of(item_messages(item, count(), native=native))
    return count_tokens(item.text) + (PER_MESSAGE if alone else 1)


def frame_tokens(slot: Slot) -> int:
    return PER_MESSAGE + count_tokens(_heading(slot)) + 1


def slot_messages(slot: Slot, numbers: Iterator[int], *, native: bool) -> list[Message]:
    messages: list[Message] = []
    texts = [_heading(slot)] if slot.title and slot.items else []
    for item in (*slot.items, None):
        if item and not item.message:
            texts.append(item.text)
            continue
        if texts:
            messages.append({"role": slot.role, "content": "\n".join(texts)})
            texts = []
        if item:
            messages += item_messages(item, numbers, native=native)
    return messages


def merged(messages: Iterable[Message]) -> list[Message]:
    """Many chat templates allow one system message, and insist that roles take turns."""
    result: list[Message] = []
    for message in messages:
        if result and _plain(message) and _plain(result[-1]) and result[-1]["role"] == message["role"]:
            result[-1] = {"role": message["role"], "content": f"{result[-1]['content']}\n\n{message['content']}"}
        else:
            result.append(message)
    return result


def _plain(message: Message) -> bool:
    return len(message) == 2 and isinstance(message["content"], str)


def _heading(slot: Slot) -> str:
    return f"# {slot.title}" if slot.title else ""
