"""Looks up what a card or a task cites. Cards hold only ids, so what is shown is never an old copy."""

from collections.abc import Sequence
from pathlib import PurePath

from loomtui.domain.cards import Evidence
from loomtui.domain.claims import Basis, Claim, Relation, Status
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.store import cards, claims, records
from loomtui.store.db import Db

_STATUS_WORDS = {Status.SUPERSEDED: "since replaced"}


def look_up(db: Db, ids: Sequence[str]) -> list[Evidence]:
    found = claims.many(db, filter(IdKind.CLAIM.owns, ids))
    quoted = [claim.sources[0].record for claim in found.values() if claim.sources]
    sources = records.many(db, [*filter(IdKind.RECORD.owns, ids), *quoted])
    links = claims.links(db, ids[0]) if ids and ids[0] in found else []
    bearings = {link.claim: link.relation for link in links if link.relation is not Relation.DEPENDS_ON}
    known = {id: _of_record(record) for id, record in sources.items()}
    known |= {id: _of_claim(claim, sources, bearings.get(id)) for id, claim in found.items()}
    for id, card in cards.many(db, filter(IdKind.CARD.owns, ids)).items():
        known[id] = Evidence(id, f"card, {card.standing}", card.title, None, card.changed, "")
    return [known[id] for id in ids if id in known]


def _of_claim(claim: Claim, sources: dict[str, Record], bearing: Relation | None) -> Evidence:
    doubt = claim.basis if claim.basis in (Basis.HYPOTHESIS, Basis.INFERENCE) else None
    label = ", ".join(
        filter(None, [doubt, "" if claim.status is Status.ACTIVE else _STATUS_WORDS.get(claim.status, claim.status)])
    )
    record = sources[claim.sources[0].record] if claim.sources else None
    source = "" if record is None or record.kind == "statement" else _short(record)
    is_mail = record is not None and record.mail is not None
    return Evidence(claim.id, label, claim.text, claim.author, claim.valid_from, source, bearing, is_mail)


def _of_record(record: Record) -> Evidence:
    label = "since changed" if record.retired and record.kind != "statement" else ""
    return Evidence(
        record.id, label, record.text, record.author, record.when, _short(record), is_mail=bool(record.mail)
    )


def _short(record: Record) -> str:
    return record.title or (PurePath(record.source).name if record.source.startswith("/") else record.source)
