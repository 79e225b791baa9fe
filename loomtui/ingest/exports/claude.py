"""A Claude conversation with the documents written in it, and a Claude project."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from loomtui.domain.records import Entry, Voice
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.exports.trees import branch, document_in, texts_in
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Skipped

_NOT_SAID = ("tool_use", "tool_result", "thinking")
_WRITING_TOOLS = ("artifacts", "create_file", "str_replace")

Artifacts = dict[str, tuple[Entry, str, str]]  # by id: the turn that last wrote it, its name and its text


def conversation(item: dict[str, Any], document: Document, dates: Dates) -> Found:
    messages = {str(one.get("uuid") or number): one for number, one in enumerate(item["chat_messages"] or ())}
    shown = _shown(messages, item.get("current_leaf_message_uuid"))
    artifacts: Artifacts = {}
    for id in shown:
        message = messages[id]
        parts = [part for part in message.get("content") or () if isinstance(part, dict)]
        said = [text for part in parts if part.get("type") not in _NOT_SAID for text in _said(part)]
        is_user = message.get("sender") == "human"
        turn = Entry(
            text="\n\n".join(said).strip() or str(message.get("text") or "").strip(),
            voice=Voice.USER if is_user else Voice.INFERENCE,
            source_id=id,
            thread=str(item.get("uuid") or item.get("name")),
            author="user" if is_user else "Claude",
            time=dates.maybe(message.get("created_at")) or dates.maybe(item.get("created_at")),
            title=str(item.get("name") or "") or None,
        )
        if turn.text:
            yield turn
        for part in parts:
            if part.get("type") == "tool_use" and isinstance(part.get("input"), dict):
                _write(artifacts, part["input"], turn)
        # A tool's result may be filed under the user's turn, but it is not their word.
        results = [
            part for part in parts if part.get("type") == "tool_result" and part.get("name") not in _WRITING_TOOLS
        ]
        outside = replace(turn, voice=Voice.OUTSIDE, author=None)
        if result := "\n\n".join("\n".join(texts_in(part)) for part in results).strip():
            yield replace(outside, text=result, kind="tool", author="tool", source_id=f"{id}/tool")
        for attachment in message.get("attachments") or ():
            name = str(attachment.get("file_name") or "attachment")
            yield from document_in(outside, name, str(attachment.get("extracted_content") or ""))
    for turn, name, text in artifacts.values():
        yield from document_in(turn, name, text)
    yield from [Skipped(document.name, "was replaced by an edit or a retry", "message")] * (len(messages) - len(shown))


def project(item: dict[str, Any], dates: Dates) -> Iterator[Entry]:
    name = str(item.get("name") or "project")
    about = Entry(text="", source_id=str(item.get("uuid") or name), time=dates.maybe(item.get("created_at")))
    yield from document_in(about, name, "\n\n".join(filter(None, map(item.get, ("description", "prompt_template")))))
    for file in item["docs"] or ():
        added = replace(about, time=dates.maybe(file.get("created_at")) or about.time)
        yield from document_in(added, str(file.get("filename") or name), str(file.get("content") or ""))


def _shown(messages: dict[str, Any], last: str | None) -> list[str]:
    """Older exports name no parents, and so do not say which messages were edited."""
    parents = {id: message.get("parent_message_uuid") for id, message in messages.items()}
    if not messages or not all(list(parents.values())[1:]):
        return list(messages)
    latest = max(reversed(messages), key=lambda id: str(messages[id].get("created_at") or ""))
    return branch(parents, last if last in messages else latest)


def _said(part: dict[str, Any]) -> list[str]:
    return [str(part.get("text") or "")] if part.get("type") == "text" else list(texts_in(part))


def _write(artifacts: Artifacts, call: dict[str, Any], turn: Entry) -> None:
    """Follows a document through its edits, so that only its last version is kept."""
    id = str(call.get("id") or call.get("path") or f"{turn.source_id} {len(artifacts)}")
    _, name, text = artifacts.get(id, (turn, str(call.get("path") or "document").rpartition("/")[2], ""))
    whole, old, new = call.get("content") or call.get("file_text"), call.get("old_str"), call.get("new_str")
    if isinstance(whole, str):
        text = whole
    elif isinstance(new, str):
        text = text.replace(old, new, 1) if old and old in text else f"{text}\n\n{new}"
    else:
        return
    artifacts[id] = (turn, str(call.get("title") or name), text)
