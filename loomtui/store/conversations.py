"""Conversations, and what strategies keep in them."""

from collections.abc import Collection
from typing import Any

from loomtui.domain.conversations import Conversation
from loomtui.domain.ids import IdKind
from loomtui.domain.text import one_line
from loomtui.store.db import EACH, Db, from_json, to_json

_STATES_KEPT = 20
_number = IdKind.CONVERSATION.number
_BRANCH = "FROM messages m WHERE m.conversation = c.id AND m.shown = 1"
_SELECT = f"""
    SELECT id, title, strategy, model, options, draft, updated, tokens, cost,
        (SELECT substr(text, 1, 300) {_BRANCH} AND depth = 0), (SELECT max(depth) + 1 {_BRANCH}), project
    FROM conversations c"""


def _select(db: Db, rest: str, *values: object) -> list[Conversation]:
    return [
        Conversation(
            id=IdKind.CONVERSATION.of(row[0]),
            title=one_line(row[1] or row[9] or "New conversation", 60),
            strategy=row[2],
            model=row[3],
            project=row[11],
            options=from_json(row[4], dict[str, dict[str, Any]]),
            draft=row[5],
            updated=db.time(row[6]),
            tokens=row[7],
            cost=row[8],
            length=row[10] or 0,
        )
        for row in db.rows(f"{_SELECT} {rest}", *values)
    ]


def get(db: Db, id: str) -> Conversation:
    if found := _select(db, "WHERE id = ?", _number(id)):
        return found[0]
    raise IdKind.CONVERSATION.missing(id)


def matching(db: Db, words: list[str], limit: int) -> list[Conversation]:
    """The latest first. Each word must be in the title or in some message."""
    if words:
        db.connection.create_function("casefold", 1, str.casefold, deterministic=True)
    holds = """ AND (instr(casefold(title), ?{0}) OR EXISTS
        (SELECT 1 FROM messages m WHERE m.conversation = c.id AND instr(casefold(m.text), ?{0})))"""
    used = f"(draft != '' OR title != '' OR EXISTS (SELECT 1 {_BRANCH}))"
    where = used + "".join(holds.format(place) for place in range(2, len(words) + 2))
    return _select(db, f"WHERE {where} ORDER BY updated DESC, id DESC LIMIT ?1", limit, *map(str.casefold, words))


def add(db: Db, strategy: str | None, model: str | None, project: str | None = None) -> Conversation:
    number = db.insert("conversations", strategy=strategy, model=model, project=project, updated=db.now)
    return get(db, IdKind.CONVERSATION.of(number))


def update(db: Db, id: str, /, **columns: object) -> Conversation:
    db.update("conversations", _number(id), **columns)
    return get(db, id)


def set_options(db: Db, id: str, strategy: str, values: dict[str, Any]) -> Conversation:
    options = get(db, id).options
    return update(db, id, options=to_json(options | {strategy: options.get(strategy, {}) | values}))


def spend(db: Db, id: str, tokens: int, cost: float) -> None:
    db.run("UPDATE conversations SET tokens = tokens + ?, cost = cost + ? WHERE id = ?", tokens, cost, _number(id))


def delete(db: Db, id: str) -> None:
    db.run("DELETE FROM conversations WHERE id = ?", _number(id))


def state_before(
    db: Db, id: str, strategy: str, depth: int, withheld: Collection[str] = ()
) -> tuple[str, int, dict[str, Any]] | None:
    """The last state on the current branch above `depth`, with the id and depth of the reply that it followed."""
    row = db.row(
        f"""SELECT m.id, m.depth, s.state FROM strategy_states s CROSS JOIN messages m ON m.id = s.message
        WHERE s.conversation = ? AND s.strategy = ? AND m.shown AND m.depth < ? AND m.id NOT IN {EACH}
        ORDER BY m.depth DESC LIMIT 1""",
        *(_number(id), strategy, depth, to_json([IdKind.MESSAGE.number(message) for message in withheld])),
    )
    return (IdKind.MESSAGE.of(row[0]), row[1], from_json(row[2], dict[str, Any])) if row else None


def keep_state(db: Db, id: str, strategy: str, message: str, state: dict[str, Any]) -> None:
    """Older states go, since `replay` can rebuild them."""
    db.run(
        "INSERT OR REPLACE INTO strategy_states SELECT id, conversation, ?, ? FROM messages WHERE id = ?",
        *(strategy, to_json(state), IdKind.MESSAGE.number(message)),
    )
    db.run(
        """DELETE FROM strategy_states WHERE message IN (SELECT message FROM strategy_states
        WHERE conversation = ? AND strategy = ? ORDER BY message DESC LIMIT -1 OFFSET ?)""",
        *(_number(id), strategy, _STATES_KEPT),
    )


def loop_state(db: Db, strategy: str, remote: bool) -> dict[str, Any]:
    stored = db.value("SELECT state FROM loop_states WHERE strategy = ? AND remote = ?", strategy, remote)
    return from_json(stored or "{}", dict[str, Any])


def keep_loop_state(db: Db, strategy: str, remote: bool, state: dict[str, Any]) -> None:
    db.run("INSERT OR REPLACE INTO loop_states VALUES (?, ?, ?)", strategy, remote, to_json(state))
