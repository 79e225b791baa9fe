"""JSON files: the exports of chat programs and assistants, and lists of messages. Read one item at a time."""

import json
import re
from collections.abc import Iterator
from typing import IO

from loomtui.ingest import limits
from loomtui.ingest.dates import Dates
from loomtui.ingest.decoding import open_text
from loomtui.ingest.document import Document
from loomtui.ingest.exports import chatgpt, claude, messengers, slack
from loomtui.ingest.formats import Found
from loomtui.ingest.messages import known_fields, message
from loomtui.ingest.problems import Problem, Unreadable

_BETWEEN = re.compile(r"(?:[\s,\[\]\ufeff\x1a\0]++|(?:#|//|```).*\n|```\Z)*+")
_DECODER = json.JSONDecoder(strict=False)
_TOO_LARGE = str(limits.too_large(limits.ITEM))


def read(document: Document) -> Found:
    dates = Dates(document.zone, lambda: (known_fields(v).get("time") for v in _items(document) if type(v) is dict))
    found = known = False
    held_back: list[Problem] = []  # until an item shows that the file is a conversation at all
    for number, item in enumerate(_items(document), 1):
        try:
            for entry in _entries(item, document, dates):
                found = True
                yield entry
            known = True
        except (AttributeError, TypeError, KeyError, ValueError):
            known = True
            held_back.append(document.problem(f"item {number}: is not laid out as such an export usually is"))
        except Unreadable as error:
            known = known or (isinstance(item, dict) and bool(known_fields(item).keys() & {"text", "author"}))
            held_back.append(document.problem(f"item {number}: {error}"))
        if known:
            found = found or bool(held_back)
            yield from held_back
            held_back.clear()
        elif number == limits.PROBLEMS:
            break
    if held_back:
        raise Unreadable("is JSON, but not a chat export that is known or a list of messages")
    if known and not found and not slack.is_day_file(document):
        raise Unreadable("has no messages")


def _entries(item: object, document: Document, dates: Dates) -> Found:
    if not isinstance(item, dict):
        return iter([message(item, dates)])
    if "mapping" in item:
        return chatgpt.conversation(item, document, dates)
    if "chat_messages" in item:
        return claude.conversation(item, document, dates)
    if "docs" in item and "prompt_template" in item:
        return claude.project(item, dates)
    if "ts" in item and item.get("type") == "message":
        return slack.message(item, document, dates)
    if reader := messengers.reader_for(item):
        return reader(item, document, dates)
    return iter([message(item, dates)])


def _items(document: Document) -> Iterator[object]:
    """Conversations of an export, or single messages."""
    with open_text(document) as file:
        for value in _values(file):
            if not isinstance(value, dict) or messengers.reader_for(value):
                yield value
            elif isinstance(value.get("chats"), dict):  # all of a Telegram account
                yield from (chat for key in ("chats", "left_chats") for chat in value.get(key, {}).get("list", ()))
            else:
                wrapped = value.get("messages") or value.get("conversations")
                yield from wrapped if isinstance(wrapped, list) else [value]


def _values(file: IO[str]) -> Iterator[object]:
    """The items of a list, or values that follow one another. Only one is held at a time."""
    text, at, line = "", 0, 1
    while True:
        between = _BETWEEN.match(text, at)
        at = between.end() if between else at
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            if len(text) - at > limits.ITEM:
                raise Unreadable(
                    f"has an item near line {line + error.lineno - 1} that is broken or {_TOO_LARGE}"
                ) from None
            # It may only be unfinished. Doubling what is held keeps the retries linear.
            if more := file.read(max(limits.MB, len(text) - at)):
                text, at, line = text[at:] + more, 0, line + text.count("\n", 0, at)
                continue
            if at < len(text):
                raise Unreadable(
                    f"line {line + error.lineno - 1}: is not JSON ({error.msg.removesuffix(' at')})"
                ) from None
            return
        yield value
