"""A ChatGPT conversation, as the user last saw it. It is stored as a tree, with a branch for each edit or retry."""

import json
import re
from dataclasses import replace
from typing import Any

from loomtui.domain.records import Entry, Voice
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.exports.trees import branch, document_in, texts_in
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Skipped

# What the web page draws as a chip: a citation, a link, or the name of a place, person or product.
_CHIP = re.compile("\ue200([^\ue200\ue201]{0,2000})\ue201|[\ue200-\ue206]")
_UNSPOKEN = ("thoughts", "reasoning_recap", "user_editable_context", "model_editable_context")


def conversation(item: dict[str, Any], document: Document, dates: Dates) -> Found:
    nodes = item["mapping"]
    shown = branch({id: node.get("parent") for id, node in nodes.items()}, _last(nodes, item.get("current_node")))
    time = dates.maybe(item.get("create_time"))
    canvases: list[tuple[Entry, str, str]] = []
    for message in filter(None, (nodes[id].get("message") for id in shown)):
        role, recipient = message["author"]["role"], message.get("recipient") or "all"
        hidden = (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
        time = dates.maybe(message.get("create_time")) or time
        if role == "system" or hidden or not (text := _text(message.get("content") or {})):
            continue
        turn = Entry(
            text=text,
            voice=Voice.USER if role == "user" else Voice.INFERENCE,
            source_id=str(message["id"]),
            thread=str(item.get("conversation_id") or item.get("id") or item.get("title")),
            author="user" if role == "user" else "ChatGPT",
            time=time,
            title=str(item.get("title") or "") or None,
        )
        if recipient.startswith("canmore."):
            _write_on_canvas(canvases, turn)
        elif role in ("user", "assistant") and recipient == "all":
            yield turn
        else:
            yield Skipped(document.name, "is a tool's call or result", "message")
    for turn, name, text in canvases:
        yield from document_in(turn, name, text)
    for id in nodes.keys() - set(shown):
        if nodes[id].get("message"):
            yield Skipped(document.name, "was replaced by an edit or a retry", "message")


def _last(nodes: dict[str, Any], named: str | None) -> str | None:
    if named in nodes:
        return named
    return max(reversed(nodes), key=lambda id: (nodes[id].get("message") or {}).get("create_time") or 0, default=None)


def _write_on_canvas(canvases: list[tuple[Entry, str, str]], turn: Entry) -> None:
    """An edit is a regular expression. Unless it replaces everything, only its new words are kept, beside the old."""
    name = canvases[-1][1] if canvases else "canvas"
    try:
        call = json.loads(turn.text)
    except ValueError:
        call = None
    if not isinstance(call, dict):
        canvases.append((turn, name, turn.text))
    elif "content" in call:
        canvases.append((turn, str(call.get("name") or name), str(call["content"])))
    else:
        for number, edit in enumerate(call.get("updates") or call.get("comments") or ()):
            if edit.get("pattern") in (".*", "(?s).*", "^.*$") and "replacement" in edit:
                canvases[:] = [canvas for canvas in canvases if canvas[1] != name]
            words = str(edit.get("replacement") or edit.get("comment") or "")
            canvases.append((replace(turn, source_id=f"{turn.source_id}/{number}"), name, words))


def _text(content: dict[str, Any]) -> str:
    if content.get("content_type") in _UNSPOKEN:
        return ""
    parts = content.get("parts") or list(texts_in(content))
    return _CHIP.sub(_label, "\n".join(filter(None, map(_part, parts)))).strip()


def _label(chip: re.Match[str]) -> str:
    kind, _, rest = (chip[1] or "").partition("\ue202")
    if kind.endswith("entity"):  # Its type or id comes first, and then its name.
        strings = re.findall(r'"(?:[^"\\]|\\.)*"', rest)[:2]
        return str(json.loads(strings[-1], strict=False)) if strings else rest
    return rest.partition("\ue202")[0] if kind in ("url", "video", "link_title") else ""


def _part(part: object) -> str:
    if isinstance(part, dict):
        return "[image]" if part.get("content_type") == "image_asset_pointer" else "\n".join(texts_in(part))
    return str(part or "")
