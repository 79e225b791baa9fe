"""What belongs to which project.

A claim carries its own. A record has that of its source, or of the nearest folder above its source, or of the
conversation that it is a turn of. What an agent wrote names its project in its `meta`.
"""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from loomtui.domain.ids import IdKind
from loomtui.domain.projects import Project
from loomtui.domain.records import Record
from loomtui.store.db import EACH, Db, to_json
from loomtui.store.index import item_of

SELF_NAMING = ("tool", "coding")  # the kinds of record whose `meta` may name a project


def of_record(db: Db, record: Record) -> str | None:
    named = record.meta.get("project")
    if record.kind in SELF_NAMING and isinstance(named, str):
        return named
    if record.kind == "turn" and IdKind.CONVERSATION.owns(record.thread or ""):
        number = IdKind.CONVERSATION.number(record.thread or "")
        found: str | None = db.value("SELECT project FROM conversations WHERE id = ?", number)
        return found
    return _of_source(record.source, _marked_sources(db))


def _marked_sources(db: Db) -> dict[str, str]:
    return {row[0]: row[1] for row in db.rows("SELECT name, project FROM sources WHERE project IS NOT NULL")}


def _of_source(name: str, marked: dict[str, str]) -> str | None:
    """A folder has a row of its own, with no records and a name that ends in a slash."""
    if not marked:
        return None
    places = [name, *(f"{parent}/" for parent in Path(name).parents)]
    return next((marked[place] for place in places if place in marked), None)


def of_sources(db: Db) -> dict[int, str]:
    marked = _marked_sources(db)
    every = db.rows("SELECT id, name FROM sources") if marked else []
    return {row[0]: project for row in every if (project := _of_source(row[1], marked))}


def items(db: Db, project: str, *, inside: bool) -> list[int]:
    """The index's numbers for the claims and records of this project, or else for those of all the other projects."""
    test = "= ?" if inside else "!= ?"
    found: list[int] = db.column(f"SELECT -id FROM claims WHERE project IS NOT NULL AND project {test}", project)
    sources = [number for number, name in of_sources(db).items() if (name == project) == inside]
    found += db.column(
        f"SELECT id FROM records WHERE source IN {EACH} AND details ->> '$.meta.project' IS NULL"
        f" UNION ALL SELECT id FROM records WHERE source IN {EACH} AND kind NOT IN {EACH}"
        " AND details ->> '$.meta.project' IS NOT NULL",
        *(to_json(sources), to_json(sources), to_json(SELF_NAMING)),
    )
    threads = map(IdKind.CONVERSATION.of, db.column(f"SELECT id FROM conversations WHERE project {test}", project))
    found += db.column(f"SELECT id FROM records WHERE thread IN {EACH} AND +kind = 'turn'", to_json(list(threads)))
    named = f"SELECT id FROM records WHERE kind IN {EACH} AND details ->> '$.meta.project' {test}"
    return found + db.column(named, to_json(SELF_NAMING), project)


def elsewhere(db: Db, project: str, ids: Iterable[str]) -> set[str]:
    """Those of these ids that are claims or records of another project."""
    others = set(items(db, project, inside=False))
    return {id for id in ids if (IdKind.CLAIM.owns(id) or IdKind.RECORD.owns(id)) and item_of(id) in others}


def last_on_topic(db: Db, topic: str) -> str | None:
    """The project of the claim that came to this topic last."""
    last = "SELECT max(id) FROM claims WHERE topic = ?"
    project: str | None = db.value(f"SELECT project FROM claims WHERE id = ({last})", topic)
    return project


def mark_sources(db: Db, numbers: list[int], project: str | None) -> None:
    """Claims that were drawn from them move along, but keep their topics and so their statuses."""
    before = of_sources(db)
    db.run(f"UPDATE sources SET project = ? WHERE id IN {EACH}", project, to_json(numbers))
    after = of_sources(db)
    for number in before.keys() | after.keys():
        if before.get(number) != after.get(number):
            drawn = "SELECT claim FROM records r JOIN quotes ON record = r.id WHERE r.source = ?"
            moved = f"UPDATE claims SET project = ? WHERE id IN ({drawn}) AND project IS ?"
            db.run(moved, after.get(number), number, before.get(number))


def every(db: Db) -> list[Project]:
    """By name. Only the claims that hold are counted."""
    claims = Counter(db.column("SELECT project FROM claims WHERE project IS NOT NULL AND status = 'active'"))
    folders = set(db.column("SELECT id FROM sources WHERE project IS NOT NULL AND name LIKE '%/'"))
    sources = Counter(name for number, name in of_sources(db).items() if number not in folders)
    named = f"SELECT DISTINCT source, details ->> '$.meta.project' FROM records WHERE kind IN {EACH}"
    sources.update(row[1] for row in db.rows(named, to_json(SELF_NAMING)) if isinstance(row[1], str))
    threads = Counter(db.column("SELECT project FROM conversations WHERE project IS NOT NULL"))
    names = {*db.column("SELECT DISTINCT project FROM claims WHERE project IS NOT NULL"), *sources, *threads}
    return [Project(name, claims[name], sources[name], threads[name]) for name in sorted(names)]
