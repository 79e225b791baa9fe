"""The user's word on what a mail needs. For use inside a write. What it teaches the reader is in `lessons`."""

from collections.abc import Iterable
from dataclasses import replace

from loomtui.domain import threads
from loomtui.domain.claims import Basis, Change, Claim, Direction, Kind, Owed, Quote, Statement
from loomtui.domain.errors import BadInput
from loomtui.domain.readings import ActKind, Needs
from loomtui.domain.records import Record, Voice
from loomtui.domain.text import one_line
from loomtui.memory import rulings, stating
from loomtui.memory.reading import deadlines, features, sentences
from loomtui.store import audit, claims, readings, records, triage
from loomtui.store.db import Db


def requests_in(db: Db, ids: Iterable[str]) -> list[Claim]:
    """What these mails ask of the user, whether or not it is still open."""
    return [claim for claim in claims.quoting(db, ids) if claim.asked_of_me]


def not_for_me(db: Db, ids: Iterable[str]) -> list[rulings.Snapshot]:
    """Gives what restores the requests that it drops."""
    mails = [received(db, id).id for id in ids]
    for id in mails:
        _teach(db, id, Needs.NOTHING)
    return _drop_requests(db, mails)


def needed_me(db: Db, id: str, needs: Needs) -> None:
    record = received(db, id)
    assert record.mail
    _teach(db, id, needs)
    if any(claim.current for claim in requests_in(db, [id])):
        return
    quote = _gist(db, record)
    named = deadlines.find(quote, record.time) if record.time else None
    request = Statement(
        text=quote,
        voice=Voice.INFERENCE,
        basis=Basis.INFERENCE,
        author=record.author,
        kind=Kind.COMMITMENT,
        owed=Owed(Direction.BY_ME, threads.sender_name(record), record.mail.sender, requested=True),
        due=named.when if named else None,
        valid_from=db.now,  # What the user wrote before now has evidently not settled it.
        sources=(Quote(id, quote),),
    )
    claims.log(db, stating.state(db, request, anew=True).id, Change.RULED)


def make_task(db: Db, id: str, text: str | None, author: str | None) -> Claim:
    """The task takes the place of the mail's request, and so of its card."""
    record = received(db, id)
    reading, quote = readings.get(db, id), _gist(db, record)
    wording = text or f"{threads.subject(record) or one_line(quote, 80)} (for {threads.sender_name(record)})"
    task = Statement(text=wording, voice=Voice.USER, author=author, kind=Kind.TASK)
    made = stating.state(db, replace(task, due=reading.due if reading else None))
    claims.add_quotes(db, made.id, [Quote(id, quote)])
    _teach(db, id, Needs.ACTION)
    _drop_requests(db, [id])
    return claims.get(db, made.id)


def put_away(db: Db, ids: list[str]) -> list[rulings.Snapshot]:
    """These mails have left the inbox, so the user has dealt with what they ask. Gives what restores the requests."""
    triage.put_away(db, ids)
    audit.append(db, db.now, "mail.put_away", "loomtui", ids[0], {"records": len(ids)})
    return _drop_requests(db, ids)


def received(db: Db, id: str) -> Record:
    record = records.get(db, id)
    if record.mail is None or record.voice is Voice.USER or not record.mail.sender:
        raise BadInput(f"{id} is not a mail that someone sent you. `loomtui inbox` lists those.")
    return record


def _teach(db: Db, id: str, needs: Needs) -> None:
    readings.teach(db, id, needs)
    audit.append(db, db.now, "mail.ruled", "user", id, {"needs": needs})


def _drop_requests(db: Db, ids: list[str]) -> list[rulings.Snapshot]:
    open = [claim for claim in requests_in(db, ids) if claim.current]
    before = [saved for claim in open for saved in rulings.snapshot(db, claim.id)]
    for claim in open:
        rulings.revoke(db, claim.id)
    return before


def _gist(db: Db, record: Record) -> str:
    """What it asks, or else its first sentence that is about something."""
    reading = readings.get(db, record.id)
    asked = [act.quote for act in reading.of_kind(ActKind.ASKS)] if reading else []
    written = sentences.split(record.text, record.author).sentences
    telling = [sentence for sentence in written if len(features.topic_words(sentence)) >= 2]
    return next(iter(asked or telling or written), record.text[:200])
