"""A message of a Slack export, which has a folder for each channel and a file for each day."""

import html
import re
from collections.abc import Iterator
from typing import Any

from loomtui.domain.records import Entry
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document

_MARKUP = re.compile(r"<([^<>|]{1,2000})(?:\|([^<>]{0,2000}))?>")
_COMINGS_AND_GOINGS = {"channel_join", "channel_leave", "group_join", "group_leave", "bot_add", "bot_remove"}


def is_day_file(document: Document) -> bool:
    return re.fullmatch(r"\d{4}-\d\d-\d\d", document.path.stem) is not None


def message(item: dict[str, Any], document: Document, dates: Dates) -> Iterator[Entry]:
    if item.get("subtype") in _COMINGS_AND_GOINGS:
        return
    names = _names(document)
    user = item.get("user") or (item.get("comment") or {}).get("user")
    is_bot = item.get("subtype") == "bot_message" or not user
    # Under a person's message, attachments are only previews of links. A bot says everything in them.
    extras = [_attachment(attachment) for attachment in item.get("attachments") or ()] if is_bot else []
    extras += [f"[file: {file['name']}]" for file in item.get("files") or () if file.get("name")]
    text = "\n".join(filter(None, [item.get("text"), *extras]))
    text = html.unescape(_MARKUP.sub(lambda found: _spelled(found[1], found[2], names), text)).strip()
    if not text:
        return
    channel = f"#{document.path.parent.name}"
    if is_bot:
        author = item.get("username") or (item.get("bot_profile") or {}).get("name") or "bot"
    else:
        author = names.get(str(user)) or (item.get("user_profile") or {}).get("real_name") or user
    yield Entry(
        text=text,
        kind="notice" if is_bot else "message",  # A bot may post under any name.
        source_id=str(item["ts"]),
        thread=f"{channel}/{item['thread_ts']}" if item.get("thread_ts") else channel,
        author=str(author),
        time=dates.read(item["ts"]),
        title=channel,
    )


def _names(document: Document) -> dict[str, str]:
    key = f"slack users of {document.path.parent.parent}"
    if key not in document.shared:
        users = document.json_beside("../users.json")
        document.shared[key] = {
            user.get("id"): user.get("real_name") or (user.get("profile") or {}).get("real_name") or user.get("name")
            for user in (users if isinstance(users, list) else ())
        }
    names = document.shared[key]
    return names if isinstance(names, dict) else {}


def _attachment(attachment: dict[str, Any]) -> str:
    said = "\n".join(str(attachment[key]) for key in ("pretext", "title", "text") if attachment.get(key))
    return said or str(attachment.get("fallback") or "")


def _spelled(target: str, label: str | None, names: dict[str, str]) -> str:
    if target[0] == "@":
        return f"@{names.get(target[1:]) or label or target[1:]}"
    if target[0] == "#":
        return f"#{label or target[1:]}"
    if target[0] == "!":
        return label or f"@{target[1:]}"
    return target if not label else label if target.endswith(label) else f"{label} ({target})"
