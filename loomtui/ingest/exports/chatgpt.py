"""A ChatGPT conversation, as the user last saw it. It is stored as a tree, with a branch for each edit or retry."""

import re
from collections.abc import Iterator
from typing import Any

from loomtui.domain.records import Entry, Voice
from loomtui.ingest.dates import Dates

# Citation anchors, which the web page draws as chips.
_ANCHORS = re.compile("\ue200[^\ue200\ue201]{0,2000}\ue201|[\ue200-\ue206]")
_SPOKEN = ("text", "multimodal_text", "code")


def conversation(item: dict[str, Any], dates: Dates) -> Iterator[Entry]:
    time = dates.maybe(item.get("create_time"))
    for message in _branch(item["mapping"], item.get("current_node")):
        role = message["author"]["role"]
        hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        time = dates.maybe(message.get("create_time")) or time
        if role not in ("user", "assistant") or hidden or (message.get("recipient") or "all") != "all":
            continue
        if text := _text(message.get("content") or {}):
            yield Entry(
                text=text,
                voice=Voice.USER if role == "user" else Voice.INFERENCE,
                source_id=str(message["id"]),
                thread=str(item.get("conversation_id") or item.get("id") or item.get("title")),
                author="user" if role == "user" else "ChatGPT",
                time=time,
                title=str(item.get("title") or "") or None,
            )


def _branch(nodes: dict[str, Any], last: str | None) -> list[dict[str, Any]]:
    if last not in nodes:
        last = max(
            reversed(nodes), key=lambda id: (nodes[id].get("message") or {}).get("create_time") or 0, default=None
        )
    path: dict[str, Any] = {}
    while last is not None and last in nodes and last not in path:
        path[last] = nodes[last].get("message")
        last = nodes[last].get("parent")
    return [message for message in reversed(path.values()) if message]


def _text(content: dict[str, Any]) -> str:
    if content.get("content_type", "text") not in _SPOKEN:
        return ""
    parts = content.get("parts") or [content.get("text") or ""]
    return _ANCHORS.sub("", "\n".join(filter(None, map(_part, parts)))).strip()


def _part(part: object) -> str:
    if isinstance(part, dict):
        return str(part.get("text") or ("[image]" if part.get("content_type") == "image_asset_pointer" else ""))
    return str(part or "")
