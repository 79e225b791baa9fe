"""People and projects, their aliases, and the claims that bear on them."""

from collections.abc import Iterable

from loomtui.domain.claims import Claim
from loomtui.domain.entities import Entity, EntityKind
from loomtui.domain.errors import NotFound
from loomtui.domain.ids import IdKind
from loomtui.domain.text import folded, one_line
from loomtui.store import claims
from loomtui.store.db import EACH, Db, from_json

_number = IdKind.ENTITY.number


def _select(db: Db, where: str, *values: object) -> list[Entity]:
    rows = db.stream(
        f"""SELECT id, kind, name, (SELECT json_group_array(alias) FROM aliases WHERE entity = e.id AND alias != name),
                   (SELECT count(*) FROM mentions WHERE entity = e.id)
            FROM entities e WHERE {where} ORDER BY kind, name COLLATE NOCASE""",
        *values,
    )
    return [Entity(IdKind.ENTITY.of(r[0]), r[1], r[2], from_json(r[3], tuple[str, ...]), r[4]) for r in rows]


def every(db: Db) -> list[Entity]:
    return _select(db, "true")


def named(db: Db, name: str, kind: EntityKind | None = None) -> Entity | None:
    aliased = "id IN (SELECT entity FROM aliases WHERE folded = ? AND kind IN (?, ?))"
    return next(iter(_select(db, aliased, folded(name), kind or "person", kind or "project")), None)


def get(db: Db, name: str) -> Entity:
    """By id, name or alias."""
    by_id = _select(db, "id = ?", _number(name)) if IdKind.ENTITY.owns(name) else []
    if found := next(iter(by_id), None) or named(db, name):
        return found
    raise NotFound(f"No person or project is called {name}. `loomtui people list` shows who is known.")


def of_claims(db: Db, ids: Iterable[str]) -> list[Entity]:
    return _select(db, f"id IN (SELECT entity FROM mentions WHERE claim IN {EACH})", claims.numbers(ids))


def claims_on(db: Db, id: str) -> list[Claim]:
    return claims.select(db, "id IN (SELECT claim FROM mentions WHERE entity = ?) ORDER BY valid_from, id", _number(id))


def assign(db: Db, claim: str, people: Iterable[str], projects: Iterable[str]) -> None:
    db.run("DELETE FROM mentions WHERE claim = ?", IdKind.CLAIM.number(claim))
    mention_all(db, claim, people, projects)
    drop_unmentioned(db)


def mention_all(db: Db, claim: str, people: Iterable[str], projects: Iterable[str]) -> None:
    for name in filter(folded, people):
        mention(db, claim, "person", name)
    for name in filter(folded, projects):
        mention(db, claim, "project", name)


def mention(db: Db, claim: str, kind: EntityKind, name: str) -> None:
    name = one_line(name)
    number = db.value("SELECT entity FROM aliases WHERE kind = ? AND folded = ?", kind, folded(name))
    if number is None:
        number = db.insert("entities", kind=kind, name=name)
        add_alias(db, IdKind.ENTITY.of(number), kind, name)
    db.run("INSERT OR IGNORE INTO mentions VALUES (?, ?)", number, IdKind.CLAIM.number(claim))


def add(db: Db, kind: EntityKind, name: str) -> str:
    """A new one, even if another has this name. The name then still means the other."""
    id = IdKind.ENTITY.of(db.insert("entities", kind=kind, name=name))
    add_alias(db, id, kind, name)
    return id


def rename(db: Db, entity: Entity, name: str) -> None:
    """Its old name stays as an alias."""
    db.update("entities", _number(entity.id), name=name)
    add_alias(db, entity.id, entity.kind, name)


def own_name(db: Db, entity: Entity) -> str:
    """A name or address that means this one, and not a namesake."""
    meant = ((name, named(db, name, entity.kind)) for name in (entity.name, *entity.addresses, *entity.aliases))
    return next((name for name, one in meant if one and one.id == entity.id), entity.name)


def drop_alias(db: Db, id: str, alias: str) -> None:
    db.run("DELETE FROM aliases WHERE entity = ? AND folded = ?", _number(id), folded(alias))


def add_alias(db: Db, id: str, kind: EntityKind, alias: str) -> None:
    db.run("INSERT OR IGNORE INTO aliases VALUES (?, ?, ?, ?)", kind, folded(alias), alias, _number(id))


def merge(db: Db, id: str, into: str) -> None:
    for table in ("aliases", "mentions", "contacts", "appearances"):
        db.run(f"UPDATE OR IGNORE {table} SET entity = ? WHERE entity = ?", _number(into), _number(id))
    db.run("DELETE FROM entities WHERE id = ?", _number(id))


def drop_unmentioned(db: Db) -> None:
    dropped = db.column(
        """DELETE FROM entities AS e WHERE NOT EXISTS (SELECT 1 FROM mentions WHERE entity = e.id)
           AND NOT EXISTS (SELECT 1 FROM contacts WHERE entity = e.id)
           AND NOT EXISTS (SELECT 1 FROM appearances WHERE entity = e.id) RETURNING id"""
    )
    if dropped:
        _hand_on_names(db)


def _hand_on_names(db: Db) -> None:
    """A name or address that was shared means whoever is left."""
    unheld = db.stream(
        """SELECT * FROM (SELECT id, name FROM entities WHERE kind = 'person'
                          UNION SELECT entity, value FROM contacts JOIN records r ON r.id = record,
                                json_each(r.details, '$.meta.person') WHERE NOT r.retired AND value LIKE '%@%') n
           WHERE NOT EXISTS (SELECT 1 FROM aliases WHERE entity = n.id AND alias = n.name)"""
    )
    for number, name in list(unheld):
        add_alias(db, IdKind.ENTITY.of(number), "person", name)
