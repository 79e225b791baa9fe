"""When the user last looked, so that they are told what has changed since."""

from datetime import datetime, timedelta

from loomtui.domain.agenda import midnight
from loomtui.store import meta, watching
from loomtui.store.db import Db

_OPENED = "resume.opened"
_AT_FIRST = timedelta(days=7)


def last(db: Db) -> datetime | None:
    """Going by the app's last start, and by what they did after that."""
    opened: float | None = meta.get(db, _OPENED)
    if opened is None:
        return None
    return max(filter(None, [db.time(opened), watching.user_last_acted(db, db.now)]))


def note(db: Db) -> None:
    meta.put(db, _OPENED, db.now.timestamp())


def news_since(db: Db) -> datetime:
    """Today's changes stay news all day, however often the app is opened."""
    seen = last(db) or watching.user_last_acted(db, midnight(db.now)) or db.now - _AT_FIRST
    return min(seen, midnight(db.now))
