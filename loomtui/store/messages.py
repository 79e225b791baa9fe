"""Chat messages, their attachments and their traces."""

from collections.abc import Iterable, Sequence

from loomtui.domain.conversations import Attachment, ChatMessage, Details, Ending
from loomtui.domain.ids import IdKind
from loomtui.store import search
from loomtui.store.db import Db, from_json, to_json
from loomtui.store.index import item_of

_number = IdKind.MESSAGE.number
_thread = IdKind.CONVERSATION.number
_SELECT = """
    SELECT id, conversation, depth, role, text, time, status, strategy, model, tokens, cost, details,
        (SELECT json_group_array(id) FROM messages v WHERE v.conversation = m.conversation AND v.parent = m.parent)
    FROM messages m WHERE"""


def _select(db: Db, where: str, *values: object) -> list[ChatMessage]:
    return [
        ChatMessage(
            id=IdKind.MESSAGE.of(row[0]),
            conversation=IdKind.CONVERSATION.of(row[1]),
            depth=row[2],
            role=row[3],
            text=row[4],
            time=db.time(row[5]),
            status=Ending(row[6]),
            strategy=row[7],
            model=row[8],
            tokens=row[9],
            cost=row[10],
            details=from_json(row[11], Details),
            versions=tuple(map(IdKind.MESSAGE.of, sorted(from_json(row[12], list[int])))),
        )
        for row in db.rows(f"{_SELECT} {where}", *values)
    ]


def get(db: Db, id: str) -> ChatMessage:
    if found := _select(db, "id = ?", _number(id)):
        return found[0]
    raise IdKind.MESSAGE.missing(id)


def branch(db: Db, conversation: str, start: int, stop: int) -> list[ChatMessage]:
    """Part of the current branch, by depth."""
    where = "conversation = ? AND shown = 1 AND depth >= ? AND depth < ? ORDER BY depth"
    return _select(db, where, _thread(conversation), start, stop)


def add(db: Db, conversation: str, depth: int, role: str, text: str, /, **columns: object) -> str:
    """Whatever the current branch had from `depth` on becomes another branch."""
    thread = _thread(conversation)
    _hide_from(db, thread, depth)
    parent = db.value("SELECT id FROM messages WHERE conversation = ? AND shown = 1 AND depth = ?", thread, depth - 1)
    db.update("conversations", thread, updated=db.now)
    columns = {"status": Ending.DONE.value, "time": db.now, "role": role, "text": text} | columns
    return IdKind.MESSAGE.of(db.insert("messages", conversation=thread, parent=parent or 0, depth=depth, **columns))


def update(db: Db, id: str, **columns: object) -> None:
    db.update("messages", _number(id), **columns)


def save(db: Db, reply: ChatMessage, uses: Iterable[str]) -> None:
    update(
        db,
        reply.id,
        text=reply.text,
        status=reply.status.value,
        strategy=reply.strategy,
        tokens=reply.tokens,
        cost=reply.cost,
        details=to_json(reply.details),
        uses=to_json(sorted(map(item_of, uses))),
    )


def show(db: Db, id: str) -> None:
    """Make the branch through this message the current one. Below it, the latest version of each message is taken."""
    message = get(db, id)
    thread = _thread(message.conversation)
    db.run("UPDATE messages SET shown = 0 WHERE conversation = ? AND shown = 1", thread)
    db.run(
        """WITH RECURSIVE
            up(id) AS (SELECT ?1 UNION ALL SELECT parent FROM messages JOIN up USING (id)),
            down(id) AS (SELECT ?1 UNION ALL
                SELECT (SELECT max(id) FROM messages WHERE conversation = ?2 AND parent = down.id)
                FROM down WHERE id IS NOT NULL)
        UPDATE messages SET shown = 1 WHERE id IN up OR id IN down""",
        *(_number(id), thread),
    )


def is_shown(db: Db, id: str) -> bool:
    return bool(db.value("SELECT shown FROM messages WHERE id = ?", _number(id)))


def _hide_from(db: Db, thread: int, depth: int) -> None:
    db.run("UPDATE messages SET shown = 0 WHERE conversation = ? AND shown = 1 AND depth >= ?", thread, depth)


def being_written(db: Db) -> dict[str, int]:
    """Each unfinished reply, with the process that began it."""
    rows = db.stream("SELECT id, writer FROM messages WHERE writer IS NOT NULL")
    return {IdKind.MESSAGE.of(number): writer for number, writer in rows}


def parent_of(db: Db, id: str) -> ChatMessage:
    return get(db, IdKind.MESSAGE.of(db.value("SELECT parent FROM messages WHERE id = ?", _number(id))))


def has_record(db: Db, id: str) -> bool:
    return db.value("SELECT record FROM messages WHERE id = ?", _number(id)) is not None


def local_only(db: Db, conversation: str) -> set[str]:
    """Messages that no remote model may see.

    They are those that drew on local-only material, and every later reply of a local model, which may repeat it.
    This is worked out each time, since a source can be marked long after it was used.
    """
    if not db.value("SELECT 1 FROM sources WHERE local_only"):
        return set()
    private, found = set(search.local_only(db)), set[str]()
    rows = db.stream(
        "SELECT id, role, remote, record, uses FROM messages WHERE conversation = ? ORDER BY id", _thread(conversation)
    )
    for number, role, remote, record, uses in rows:
        repeats = bool(found) and role == "assistant" and not remote
        if repeats or record in private or not private.isdisjoint(from_json(uses, list[int])):
            found.add(IdKind.MESSAGE.of(number))
    return found


def any_local_only(db: Db, ids: Iterable[str]) -> bool:
    marked = db.value("SELECT 1 FROM sources WHERE local_only")
    return bool(marked) and not set(search.local_only(db)).isdisjoint(map(item_of, ids))


def local_only_record(db: Db, source: str) -> str | None:
    """A record of this source, if it is marked local-only."""
    number = db.value(
        "SELECT r.id FROM sources s JOIN records r ON r.source = s.id WHERE s.name = ? AND s.local_only LIMIT 1", source
    )
    return IdKind.RECORD.of(number) if number else None


def attach(db: Db, id: str, attachments: Sequence[Attachment]) -> None:
    for one in attachments:
        db.insert(
            "attachments", message=_number(id), name=one.name, media_type=one.media_type, text=one.text, data=one.data
        )


def attachments(db: Db, id: str) -> list[Attachment]:
    rows = db.stream("SELECT name, media_type, text, data FROM attachments WHERE message = ? ORDER BY id", _number(id))
    return [Attachment(*row) for row in rows]


def keep_trace(db: Db, id: str, trace: str) -> None:
    db.run("INSERT OR REPLACE INTO traces SELECT id, ? FROM messages WHERE id = ?", trace, _number(id))


def trace(db: Db, id: str) -> str | None:
    found: str | None = db.value("SELECT trace FROM traces WHERE message = ?", _number(id))
    return found
