"""Slots: the named parts of a prompt, which the host fits to the budget."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from loomtui.domain.claims import Claim
from loomtui.domain.context import WorkingContext, fenced
from loomtui.domain.conversations import ToolUse
from loomtui.domain.records import Hit, Record
from loomtui.domain.text import one_line
from loomtui.strategy.rows import Row
from loomtui.strategy.values import Findings, Message

Role = Literal["system", "user", "assistant"]
Trim = Literal["end", "start", "middle", "drop", "never"]
Piece = str | Hit | Claim | Record | Message | WorkingContext | Findings | ToolUse | Row
Content = Piece | Iterable[Piece] | None

HISTORY_POSITION = 50
INPUT_POSITION = 100
_UNSHOWN = ("id", "digest", "run", "proposer", "created", "changed")  # a row's bookkeeping


@dataclass(frozen=True, slots=True)
class Item:
    """What trimming removes at a time: a text, a record or claim, or a message with its tool calls."""

    text: str = ""
    id: str | None = None
    message: Message | None = None


@dataclass(frozen=True, slots=True)
class Slot:
    name: str
    items: tuple[Item, ...]
    title: str = ""
    role: Role = "system"
    position: int = 0
    priority: int = 50
    min_share: float = 0.0
    max_share: float = 1.0
    trim: Trim = "end"

    def __post_init__(self) -> None:
        if not 0 < len(self.name) <= 60:
            raise ValueError("a slot's name has 1 to 60 characters")
        if not 0 <= self.min_share <= self.max_share <= 1:
            raise ValueError("shares must satisfy 0 <= min_share <= max_share <= 1")


def items_of(content: Content) -> tuple[Item, ...]:
    if content is None:
        return ()
    pieces = content if isinstance(content, Iterable) and not isinstance(content, str | dict) else [content]
    return tuple(item for item in map(_item, pieces) if item.message or item.text.strip())


def _item(piece: object) -> Item:
    match piece:
        case str():
            return Item(piece)
        case Message():
            return Item(id=piece.id, message=piece)
        case WorkingContext() | Findings():
            return Item(piece.text)
        case ToolUse():
            return Item(piece.result)
        case Row():
            return _row_item(piece)
        case Hit() | Claim() | Record():
            return Item(cited(piece), piece.id)
    raise TypeError(f"a slot holds text, or what a call of ctx gave, not {type(piece).__name__}")


def _row_item(row: Row) -> Item:
    """Any listing's row: its id, then those of its fields that say something."""
    facts = []
    for name, value in row.items():
        if isinstance(value, list):
            value = ", ".join(part for part in value if isinstance(part, str))
        if name not in _UNSHOWN and value and not isinstance(value, dict):
            facts.append(str(value) if name in ("text", "title") else f"{name}: {value}")
    words = "; ".join(facts)
    text, id = fenced(words, len(words) + 1), row.get("id")
    return Item(f"[{id}] {text}", str(id)) if id else Item(text)


def cited(found: Hit | Claim | Record) -> str:
    """How a model is shown something from memory: its id, its standing, where it is from, then its words."""
    facts: list[str | None]
    if isinstance(found, Claim):
        rivals = f"against {', '.join(found.rivals)}" if found.rivals else None
        standing = None if found.status == "active" else found.status.upper()
        project = f"in {found.project}" if found.project else None
        facts = [found.kind, found.basis, project, standing, rivals, found.author, f"{found.valid_from:%Y-%m-%d}"]
    else:
        facts = [found.title, found.place, found.author, f"{found.time:%Y-%m-%d}" if found.time else None]
    if isinstance(found, Hit):
        replaced = f"OUTDATED, see {found.replaced_by}" if found.replaced_by else "OUTDATED"
        standing = None if found.status in (None, "active") else str(found.status).upper()
        facts = [replaced if found.misleading else standing, found.basis, *facts]
    known = ", ".join(dict.fromkeys(one_line(fact, 80) for fact in facts if fact))
    words = found.titled if isinstance(found, Claim) else found.passage if isinstance(found, Hit) else found.text
    text = fenced(words, len(words) + 1)
    return f"[{found.id}] ({known}) {text}" if known else f"[{found.id}] {text}"
