"""Where records came from: a file's path, a connector, the chat."""

from pathlib import Path

from loomtui.domain.errors import NotFound
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Source
from loomtui.store.db import EACH, Db, to_json

_SELECT = "SELECT id, name, (SELECT count(*) FROM records WHERE source = sources.id), local_only FROM sources"


def number_of(db: Db, name: str) -> int | None:
    number: int | None = db.value("SELECT id FROM sources WHERE name = ?", name)
    return number


def ensure(db: Db, name: str) -> int:
    return number_of(db, name) or db.insert("sources", name=name, local_only=_in_local_folder(db, name))


def is_local_only(db: Db, name: str) -> bool:
    """Whether or not anything has been read from it yet."""
    marked = db.value("SELECT local_only FROM sources WHERE name IN (?1, ?1 || '/')", name)
    return _in_local_folder(db, name) if marked is None else bool(marked)


def _in_local_folder(db: Db, name: str) -> bool:
    """A folder that is local-only has a row of its own, with no records and a name that ends in a slash."""
    folders = to_json([f"{parent}/" for parent in Path(name).parents])
    return bool(db.value(f"SELECT max(local_only) FROM sources WHERE name IN {EACH}", folders))


def every(db: Db) -> list[Source]:
    return [Source(IdKind.SOURCE.of(r[0]), r[1], r[2], bool(r[3])) for r in db.stream(f"{_SELECT} ORDER BY name")]


def matching(db: Db, name: str) -> list[Source]:
    """The source with this id or name, or all those inside the folder of that name."""
    known, path = every(db), str(Path(name).expanduser().resolve()) if name else ""
    if found := [source for source in known if name in (source.id, source.name)]:
        return found
    if found := [source for source in known if path and Path(source.name).is_relative_to(path)]:
        return found
    raise NotFound(f"There is no source {name}. `loomtui sources` lists them.")


def expected(db: Db, name: str, as_path: str, *, anyway: bool = False) -> list[Source]:
    """`matching`, for a mark that is set before anything has been read. `as_path` is the name of a file's source."""
    path = Path(name).expanduser()
    if name and path.exists():
        ensure(db, as_path + "/" * path.is_dir())
    elif anyway:
        ensure(db, name)
    return matching(db, name)


def names_under(db: Db, folder: str) -> list[str]:
    return db.column("SELECT name FROM sources WHERE instr(name, ?) = 1", folder.rstrip("/") + "/")


def rename(db: Db, old: str, new: str) -> None:
    marked = _in_local_folder(db, new)
    db.run("UPDATE sources SET name = ?, local_only = local_only OR ? WHERE name = ?", new, marked, old)


def set_local_only(db: Db, name: str, local_only: bool) -> None:
    db.update("sources", ensure(db, name), local_only=local_only)


def delete(db: Db, id: str) -> None:
    """A folder's local-only mark and its project stay, for the files that come later."""
    marked = "(local_only OR project IS NOT NULL) AND name LIKE '%/'"
    db.run(f"DELETE FROM sources WHERE id = ? AND NOT ({marked})", IdKind.SOURCE.number(id))


def own_notes(db: Db, names: list[str]) -> set[str]:
    """Those of these files, and of the files in these folders, that were read as the user's own word."""
    query = """SELECT name FROM sources s WHERE (name = ?1 OR name BETWEEN ?1 || '/' AND ?1 || '0') AND (
                   SELECT layer = 'knowledge' AND voice = 'user' FROM records
                   WHERE source = s.id AND NOT retired LIMIT 1)"""
    return {file for name in names for file in db.column(query, name)}
