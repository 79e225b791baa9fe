"""The transcripts that Claude Code and Codex keep, as JSON Lines.

Each request becomes one record, together with the agent's last words on it. Tool calls, their output and the agent's
reasoning are left out: they are most of the file, and they hold whole source files and sometimes keys.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from loomtui.domain.records import Entry, Voice
from loomtui.domain.text import one_line
from loomtui.ingest.dates import Dates

_REQUEST = 2000  # characters; a longer one is mostly something pasted
# What the programs themselves put in the user's turn: reminders, commands' output, the environment and the like.
_INSERTED = re.compile(r"<[a-z]+[-_][a-z_-]+[> ]|# AGENTS\.md instructions|\[Request interrupted")


@dataclass(slots=True)
class _Exchange:
    request: str
    id: str
    time: object
    outcome: str = ""


def is_transcript(line: object) -> bool:
    if not isinstance(line, dict):
        return False
    claude = "sessionId" in line and line.get("type") in ("user", "assistant") and isinstance(line.get("message"), dict)
    return claude or (line.get("type") in ("session_meta", "response_item") and isinstance(line.get("payload"), dict))


def exchanges(lines: Iterable[object], dates: Dates) -> Iterator[Entry]:
    session: dict[str, str] = {}
    open_one: _Exchange | None = None
    for number, line in enumerate(lines):
        if not (isinstance(line, dict) and is_transcript(line)):
            continue
        said = line.get("payload") or line.get("message") or {}
        about = said if line["type"] == "session_meta" else line
        session.setdefault("agent", "Codex" if "payload" in line else "Claude Code")
        for key, value in (("id", about.get("sessionId") or about.get("id")), ("folder", about.get("cwd"))):
            if isinstance(value, str) and value:
                session.setdefault(key, value)
        text = _words(said) if isinstance(said, dict) and not _is_aside(line) else ""
        if text and said.get("role") == "user":
            yield from _entry(open_one, session, dates)
            open_one = _Exchange(text, str(line.get("uuid") or number), line.get("timestamp"))
        elif text and said.get("role") == "assistant" and open_one:
            open_one.outcome, open_one.time = text, line.get("timestamp") or open_one.time
    yield from _entry(open_one, session, dates)


def _is_aside(line: dict[str, Any]) -> bool:
    """A subagent's turn, a summary that stands for earlier turns, or a note of the program's."""
    return any(line.get(flag) for flag in ("isSidechain", "isMeta", "isCompactSummary", "isApiErrorMessage"))


def _words(message: dict[str, Any]) -> str:
    content = message.get("content")
    parts = content if isinstance(content, list) else [{"type": "text", "text": content}]
    said = [part for part in parts if isinstance(part, dict) and str(part.get("type")).endswith("text")]
    texts = [part["text"].strip() for part in said if isinstance(part.get("text"), str)]
    if message.get("role") == "user":
        texts = [text for text in texts if not _INSERTED.match(text)]
    return "\n\n".join(texts).strip()


def _entry(exchange: _Exchange | None, session: dict[str, str], dates: Dates) -> Iterator[Entry]:
    """It ranks as an inference: the outcome is the agent's word, and a script may have written the request."""
    if exchange is None or not exchange.outcome:
        return
    folder = session.get("folder", "").replace("\0", "")
    request = exchange.request[:_REQUEST] + "…" * (len(exchange.request) > _REQUEST)
    yield Entry(
        text=f"Asked: {request}\n\nOutcome: {exchange.outcome}",
        kind="coding",
        voice=Voice.INFERENCE,
        source_id=exchange.id,
        thread=session.get("id"),
        author=session["agent"],
        time=dates.maybe(exchange.time),
        title=one_line(exchange.request, 80),
        meta={"folder": folder} if folder.startswith("/") else {},
    )
