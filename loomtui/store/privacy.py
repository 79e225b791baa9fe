"""What rests on a local-only source, and so must not reach another agent or a remote model."""

from collections.abc import Iterable
from typing import Protocol

from loomtui.domain.ids import IdKind
from loomtui.store import cards, claims, records
from loomtui.store.db import Db


class Marked(Protocol):
    @property
    def local_only(self) -> bool: ...


def hides(thing: Marked, *, remote: bool) -> bool:
    """The one check, for a run and for background work alike.

    A reader counts as remote if what it writes will not be marked local-only, wherever it runs.
    """
    return remote and thing.local_only


def local_only(db: Db, ids: Iterable[str]) -> set[str]:
    """Those among these records, claims and cards."""
    if not db.value("SELECT max(local_only) FROM sources"):
        return set()
    asked = set(ids)
    grounds = {
        id: {*card.evidence, *cards.cited(db, id)}
        for id, card in cards.many(db, filter(IdKind.CARD.owns, asked)).items()
    }
    named = asked.union(*grounds.values())
    found = {id for id, claim in claims.many(db, filter(IdKind.CLAIM.owns, named)).items() if claim.local_only}
    found |= {id for id, record in records.many(db, filter(IdKind.RECORD.owns, named)).items() if record.local_only}
    return asked & found | {id for id, evidence in grounds.items() if evidence & found}
