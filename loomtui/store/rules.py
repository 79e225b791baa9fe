"""The user's standing rules: levels of authority, mutes, and topics to confirm. Every change is audited."""

from loomtui.domain.actions import Level
from loomtui.domain.authority import Grant
from loomtui.domain.cards import Mute
from loomtui.store import audit
from loomtui.store.db import Db

LEVEL, MUTE, CONFIRM = "level", "mute", "confirm"
Key = tuple[str, str, str]  # class, subject, target


def get(db: Db, key: Key) -> str | None:
    value: str | None = db.value("SELECT value FROM rules WHERE (class, subject, target) = (?, ?, ?)", *key)
    return value


def put(db: Db, key: Key, value: str | None, channel: str) -> None:
    """`None` removes the rule."""
    before = get(db, key)
    if before == value:
        return
    if value is None:
        db.run("DELETE FROM rules WHERE (class, subject, target) = (?, ?, ?)", *key)
    else:
        db.run("INSERT OR REPLACE INTO rules VALUES (?, ?, ?, ?, ?)", *key, value, db.now)
    detail = {"target": db.keyed_hash(key[2]).hex(), "from": before, "to": value, "channel": channel}
    audit.append(db, db.now, f"authority.{key[0]}", "user", key[1], detail)


def grants(db: Db) -> list[Grant]:
    rows = db.stream("SELECT subject, target, value FROM rules WHERE class = ?", LEVEL)
    return [Grant(kind, target, Level(level)) for kind, target, level in rows]


def mutes(db: Db) -> list[Mute]:
    rows = db.stream("SELECT subject, target, since FROM rules WHERE class = ? ORDER BY since", MUTE)
    return [Mute(field, value, db.time(since)) for field, value, since in rows]


def topics_to_confirm(db: Db) -> dict[str, float]:
    """Each topic, with the time from which it applies."""
    return dict(db.rows("SELECT target, since FROM rules WHERE class = ?", CONFIRM))
