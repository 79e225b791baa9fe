"""One chat from Telegram, from Messenger or Instagram, or from Google Chat."""

import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from loomtui.domain.records import Entry
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.exports.trees import texts_in
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Skipped

_META_MEDIA = {"photos": "photo", "videos": "video", "audio_files": "audio", "files": "file", "gifs": "gif"}
_META_MEDIA |= {"sticker": "sticker", "media": "file"}
_TELEGRAM_DETAILS = ("place_name", "address", "performer", "title", "game_title", "game_description", "sticker_emoji")


def reader_for(chat: dict[str, Any]) -> Callable[[dict[str, Any], Document, Dates], Found] | None:
    messages = chat.get("messages")
    if not isinstance(messages, list):
        return None
    keys = {key for message in messages[:20] if isinstance(message, dict) for key in message}
    if {"type", "id"} <= chat.keys() and (not messages or keys & {"from_id", "actor", "date_unixtime", "from"}):
        return telegram
    if keys & {"sender_name", "senderName"} and keys & {"timestamp_ms", "isUnsent", "is_unsent"}:
        return messenger
    return google_chat if {"creator", "created_date"} <= keys else None


def telegram(chat: dict[str, Any], document: Document, dates: Dates) -> Found:
    thread = f"telegram/{chat.get('id') or chat.get('name')}"
    for message in chat["messages"]:
        text = message.get("text") or ""
        # A list holds the runs of one text, which are cut wherever its style changes.
        said = text if isinstance(text, str) else "".join(map(_telegram_run, text))
        media = "photo" if "photo" in message else message.get("file_name") or message.get("media_type")
        poll = (message.get("poll") or {}).get("question")
        others = [message.get(key) for key in ("poll", "todo_list")]
        details = [message.get(key) for key in _TELEGRAM_DETAILS if message.get("type") != "service"]
        invoice, spot = message.get("invoice_information") or {}, message.get("location_information")
        details += [invoice.get("title"), invoice.get("description")]
        details += [spot and f"[location: {spot.get('latitude')}, {spot.get('longitude')}]"]
        contact = " ".join(map(str, (message.get("contact_information") or {}).values()))
        lines = [said, poll, *texts_in(others), contact, *details, media and f"[{media}]"]
        if not any(lines):
            yield _no_words(document)
            continue
        entry = Entry(
            text="\n".join(filter(None, lines)),
            source_id=f"{thread}/{message['id']}",  # Each group counts its messages from 1.
            thread=thread,
            author=message.get("from") or message.get("actor") or message.get("from_id"),
            time=dates.read(message.get("date_unixtime") or message.get("date")),
            title=chat.get("name"),
        )
        if "forwarded_from" in message:
            origin = message["forwarded_from"] or "unknown sender"
            entry = replace(entry, kind="forwarded", author=origin, meta={"passed_on_by": entry.author})
        yield entry


def _telegram_run(run: str | dict[str, Any]) -> str:
    if isinstance(run, str):
        return run
    return f"{run['text']} ({run['href']})" if run.get("href") else str(run["text"])


def messenger(chat: dict[str, Any], document: Document, dates: Dates) -> Found:
    """The export of encrypted chats has the same fields under other names."""
    title = _unescaped(chat.get("title") or chat.get("threadName") or document.path.parent.name)
    thread = f"messenger/{chat.get('thread_path') or title}"
    # Its folder changes when a chat is archived or renamed, but the number at the end does not.
    chat_id = re.split(r"[/_]", chat.get("thread_path") or "")[-1] or title
    seen: Counter[object] = Counter()
    for message in sorted(chat["messages"], key=_meta_time):  # The newest comes first.
        shared = message.get("share") or {}
        lines = [message.get("content") or message.get("text"), shared.get("share_text"), shared.get("link")]
        lines += [f"[{name}]" for key, name in _META_MEDIA.items() if message.get(key)]
        if not any(lines):
            yield _no_words(document)
            continue
        sent = _meta_time(message)
        seen[sent] += 1
        yield Entry(
            text=_unescaped("\n".join(dict.fromkeys(filter(None, lines)))),
            source_id=f"{chat_id}/{sent}#{seen[sent]}",
            thread=thread,
            author=_unescaped(message.get("sender_name") or message.get("senderName") or "") or None,
            time=dates.maybe(sent),
            title=title or None,
        )


def _meta_time(message: dict[str, Any]) -> int:
    return int(message.get("timestamp_ms") or message.get("timestamp") or 0)


def _unescaped(text: str) -> str:
    """Meta writes each byte of UTF-8 as a character of its own."""
    with suppress(UnicodeError):
        return text.encode("latin-1").decode()
    return text


def google_chat(chat: dict[str, Any], document: Document, dates: Dates) -> Found:
    group = document.json_beside("group_info.json")
    space = document.path.parent.name
    for number, message in enumerate(chat["messages"], 1):
        files = [f"[file: {file.get('original_name')}]" for file in message.get("attached_files") or ()]
        if not (text := "\n".join(filter(None, [message.get("text"), *files]))):
            yield _no_words(document)
            continue
        creator, written = message.get("creator") or {}, message.get("created_date") or message.get("updated_date")
        time = dates.maybe(written)
        if written and not time:
            yield document.problem(f"message {number} was stored without its time, {written!r}, which cannot be read")
        yield Entry(
            text=text,
            kind="notice" if creator.get("user_type") == "Bot" else "message",
            source_id=str(message.get("message_id") or f"{space}/{number}"),
            thread=f"google chat/{space}",
            author=creator.get("name") or creator.get("email"),
            time=time,
            title=group.get("name") if isinstance(group, dict) else None,
        )


def _no_words(document: Document) -> Skipped:
    return Skipped(document.name, "is a call, a notice or a deleted message, with no words", "message")
