"""A message of a Slack export, which has a folder for each channel and a file for each day."""

import html
import re
from dataclasses import replace
from typing import Any

from loomtui.domain.records import Entry
from loomtui.ingest.dates import Dates
from loomtui.ingest.document import Document
from loomtui.ingest.exports.trees import texts_in
from loomtui.ingest.formats import Found
from loomtui.ingest.problems import Skipped

_MARKUP = re.compile(r"<([^<>|]{1,2000})(?:\|([^<>]{0,2000}))?>")
_PREVIEW = {"from_url", "original_url", "service_name", "title_link"}
_COMINGS_AND_GOINGS = {"channel_join", "channel_leave", "group_join", "group_leave", "bot_add", "bot_remove"}


def is_day_file(document: Document) -> bool:
    return re.fullmatch(r"\d{4}-\d\d-\d\d", document.path.stem) is not None


def message(item: dict[str, Any], document: Document, dates: Dates) -> Found:
    if item.get("subtype") in _COMINGS_AND_GOINGS:
        yield Skipped(document.name, "says only that someone joined or left", "notice")
        return
    names = _names(document)
    user = item.get("user") or (item.get("comment") or {}).get("user")
    is_bot = item.get("subtype") == "bot_message" or not user
    channel = f"#{document.path.parent.name}"
    if is_bot:
        author = item.get("username") or (item.get("bot_profile") or {}).get("name") or "bot"
    else:
        author = names.get(str(user)) or (item.get("user_profile") or {}).get("real_name") or user
    attachments = item.get("attachments") or ()
    shared = [one for one in attachments if one.get("is_share") or one.get("is_msg_unfurl")]
    # Under a person's message, an attachment with an address is only the preview of a link.
    others = [one for one in attachments if one not in shared and (is_bot or not _PREVIEW & one.keys())]
    text = str(item.get("text") or "")
    # `text` repeats the blocks that a person typed, but is only a summary of those that a program made.
    blocks = [block for block in item.get("blocks") or () if block.get("type") != "rich_text" or not text]
    lines = [text, *(line for line in map(_block, blocks) if line not in text), *map(_attachment, others)]
    lines += [_file(file) for file in item.get("files") or () if file.get("name")]
    entry = Entry(
        text=_plain(lines, names),
        kind="notice" if is_bot else "message",  # A bot may post under any name.
        source_id=str(item["ts"]),
        thread=f"{channel}/{item['thread_ts']}" if item.get("thread_ts") else channel,
        author=str(author),
        time=dates.read(item["ts"]),
        title=channel,
    )
    if entry.text:
        yield entry
    for number, one in enumerate(shared, 1):
        yield replace(
            entry,
            text=_plain([_attachment(one)], names) or "(no text)",
            kind="forwarded",
            source_id=f"{entry.source_id}/shared/{number}",
            author=names.get(one.get("author_id", "")) or one.get("author_name") or "unknown sender",
            time=dates.maybe(one.get("ts")),
            meta={"passed_on_by": entry.author},
        )


def _plain(lines: list[str], names: dict[str, str]) -> str:
    text = "\n".join(filter(None, lines))
    return html.unescape(_MARKUP.sub(lambda found: _spelled(found[1], found[2], names), text)).strip()


def _block(block: dict[str, Any]) -> str:
    kind = str(block.get("type"))
    if kind in ("user", "channel", "link"):
        target = {"user": "@", "channel": "#", "link": ""}[kind] + str(block.get(f"{kind}_id") or block.get("url"))
        return f"<{target}|{block.get('text', '')}>"
    if kind.startswith("rich_text"):
        between = "\n" if kind in ("rich_text", "rich_text_list") else ""
        return between.join(map(_block, block.get("elements") or ()))
    return str(block.get("text") or "") if kind == "text" else "\n".join(texts_in(block))


def _file(file: dict[str, Any]) -> str:
    """A snippet, a post or a mail comes with its text."""
    return f"[file: {file['name']}]\n{file.get('plain_text') or file.get('preview') or ''}".strip()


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
    said = [str(attachment[key]) for key in ("pretext", "title", "text") if attachment.get(key)]
    said += [": ".join(texts_in(field)) for field in attachment.get("fields") or ()]
    said += map(_block, attachment.get("blocks") or ())
    return "\n".join(said) or str(attachment.get("fallback") or "")


def _spelled(target: str, label: str | None, names: dict[str, str]) -> str:
    if target[0] == "@":
        return f"@{names.get(target[1:]) or label or target[1:]}"
    if target[0] == "#":
        return f"#{label or target[1:]}"
    if target[0] == "!":
        return label or f"@{target[1:]}"
    return target if not label else label if target.endswith(label) else f"{label} ({target})"
