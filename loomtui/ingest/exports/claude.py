"""A Claude conversation."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from loomtui.domain.records import Entry, Voice
from loomtui.ingest.dates import Dates
from loomtui.ingest.messages import text_of
from loomtui.ingest.passages import paragraphs, passages


def conversation(item: dict[str, Any], dates: Dates) -> Iterator[Entry]:
    thread = str(item.get("uuid") or item.get("name"))
    for number, message in enumerate(item["chat_messages"] or ()):
        parts = [part for part in message.get("content") or () if isinstance(part, dict)]
        said = [str(part.get("text") or "") for part in parts if part.get("type") == "text"]
        is_user = message.get("sender") == "human"
        turn = Entry(
            text="\n\n".join(said).strip() or str(message.get("text") or "").strip(),
            voice=Voice.USER if is_user else Voice.INFERENCE,
            source_id=str(message.get("uuid") or number),
            thread=thread,
            author="user" if is_user else "Claude",
            time=dates.maybe(message.get("created_at")) or dates.maybe(item.get("created_at")),
            title=str(item.get("name") or "") or None,
        )
        if turn.text:
            yield turn
        # A tool's result may be filed under the user's turn, but it is not their word.
        results = [text_of(part.get("content")) for part in parts if part.get("type") == "tool_result"]
        if result := "\n\n".join(results).strip():
            yield replace(
                turn, text=result, kind="tool", voice=Voice.OUTSIDE, author="tool", source_id=f"{turn.source_id}/tool"
            )
        for attachment in message.get("attachments") or ():
            name = str(attachment.get("file_name") or "attachment")
            for passage in passages(paragraphs(str(attachment.get("extracted_content") or "")), name, time=turn.time):
                yield replace(passage, thread=thread, source_id=f"{turn.source_id}/{name}{passage.source_id}")
