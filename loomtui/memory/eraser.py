"""`forget`: erases a record, a claim or a whole source, and whatever quotes it."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from loomtui.domain.claims import Claim
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.domain.text import count
from loomtui.memory import forgotten_words, mail_copies, rulings, standing
from loomtui.settings.settings import Settings
from loomtui.store import audit, backups, claims, draft_erasure, entities, erasure, records, sources
from loomtui.store.db import Db
from loomtui.store.store import Store

_MOST_NAMED = 20


@dataclass(frozen=True, slots=True)
class Erasure:
    """What forgetting would erase, or did."""

    sources: list[str]
    records: list[str]
    claims: list[str]
    still_in: list[str]  # records that a forgotten claim was drawn from, which stay
    since: datetime | None  # when the earliest of it was learned
    erased: bool = False
    backups: list[str] = field(default_factory=list)  # that still hold it
    log_emptied: bool = False
    cards: list[str] = field(default_factory=list)  # waiting cards that go with it
    drafts_changed: list[str] = field(default_factory=list)  # cards whose draft quoted it
    drafts_alike: list[str] = field(default_factory=list)  # cards that share a few words with it, and stay
    attachments: list[str] = field(default_factory=list)  # of `records`: what a mail attached, forwarded or quoted
    forwards: list[str] = field(default_factory=list)  # of `records`: its copies inside other mails
    quoted_by: list[str] = field(default_factory=list)  # mails that stay, and lose their quotation of it
    words_stay_in: list[str] = field(default_factory=list)  # records that stay, with some of its words among their own

    def __str__(self) -> str:
        nouns = ((self.sources, "source"), (self.records, "record"), (self.claims, "claim"))
        what = ", ".join(count(len(ids), noun) for ids, noun in nouns if ids)
        lines = [f"Erased {what}." if self.erased else f"This erases {what}, and whatever quotes them."]
        if self.attachments:
            lines.append(f"That includes what came inside the mail, such as attachments: {_some(self.attachments)}.")
        if self.forwards:
            lines.append(f"It includes the copies that other mails forward or quote: {_some(self.forwards)}.")
        if self.quoted_by:
            lines.append(f"These mails stay, without the older mail below their own text: {_some(self.quoted_by)}.")
        if self.words_stay_in:
            lines.append(f"Some of its words stay in these, unless you forget them too: {_some(self.words_stay_in)}.")
        if self.still_in:
            lines.append(f"It was drawn from {', '.join(self.still_in)}, which stays unless you forget that too.")
        if self.cards:
            lines.append(f"Waiting cards that rest on it go too, with their drafts: {', '.join(self.cards)}.")
        if self.drafts_changed:
            lines.append(f"Drafts lose what they took from it. Read them again: {', '.join(self.drafts_changed)}.")
        if self.drafts_alike:
            lines.append(f"These cards only share a few words with it, and stay: {', '.join(self.drafts_alike)}.")
        if self.backups:
            lines.append("These backups and exports still hold it:\n" + "\n".join(f"  {path}" for path in self.backups))
        if self.erased and not self.log_emptied:
            lines.append("Another process is reading the store. Remains in its log go when that process closes.")
        return "\n".join(lines)


def _some(ids: list[str]) -> str:
    more = f" and {len(ids) - _MOST_NAMED:,} more (see --json)" if len(ids) > _MOST_NAMED else ""
    return ", ".join(ids[:_MOST_NAMED]) + more


class Eraser:
    """A target is the id of a record, claim or source, a source's name, or a folder of sources."""

    def __init__(self, settings: Settings, store: Store) -> None:
        self._settings = settings
        self._store = store

    async def preview(self, target: str) -> Erasure:
        return await self._with_backups((await self._store.read(_plan, target))[0])

    async def forget(self, target: str) -> Erasure:
        done = await self._store.write(_erase, target)
        emptied = await self._store.maintain(erasure.empty_log)
        return replace(await self._with_backups(done), erased=True, log_emptied=emptied)

    async def _with_backups(self, plan: Erasure) -> Erasure:
        made = await self._store.read(backups.known, self._settings.paths)
        return replace(plan, backups=[str(path) for path, at in made.items() if plan.since and at >= plan.since])


def _plan(db: Db, target: str) -> tuple[Erasure, erasure.Traces, draft_erasure.DraftPlan]:
    single = IdKind.CLAIM.owns(target) or IdKind.RECORD.owns(target)
    whole = [] if single else [source.id for source in sources.matching(db, target)]
    gone = {id for source in whole for id in records.of_source(db, IdKind.SOURCE.number(source))}
    doomed: dict[str, Claim] = {}
    if IdKind.CLAIM.owns(target):
        doomed[target] = claims.get(db, target)
        cited = records.many(db, [quote.record for quote in doomed[target].sources])
        gone = {id for id, record in cited.items() if record.kind == "statement"}
    elif IdKind.RECORD.owns(target):
        record = records.get(db, target)
        gone = {target, *records.versions(db, sources.ensure(db, record.source), record, retired=True)}

    mail = mail_copies.find(db, gone, partial(_in_chunks, db))
    gone |= mail.parts | mail.copies

    traces, learned = erasure.Traces(db), []
    for record in _in_chunks(db, gone):
        traces.add(record.id, record.text, record.title)
        learned.append(record.learned)
    doomed |= _resting_on(db, gone)
    for claim in doomed.values():
        traces.add(claim.id, claim.text)
        learned.append(claim.learned)
    drawn_from = {quote.record for claim in doomed.values() for quote in claim.sources} - gone
    gone.update(set(erasure.echoes(db, traces)) - drawn_from)
    for claim in _resting_on(db, gone).values():  # An agent's report is also a claim.
        if doomed.setdefault(claim.id, claim) is claim:
            traces.add(claim.id, claim.text)
    gone.update(records.summaries_of(db, gone | drawn_from))
    plan = Erasure(whole, sorted(gone), sorted(doomed), sorted(drawn_from), min(learned, default=None))
    plan = replace(
        plan,
        attachments=sorted(mail.parts),
        forwards=sorted(mail.copies),
        quoted_by=sorted(mail.quoting),
        words_stay_in=sorted(mail.holding - gone),
    )
    drafts = draft_erasure.plan(db, traces)
    return replace(plan, cards=drafts.erased, drafts_changed=drafts.changed, drafts_alike=drafts.alike), traces, drafts


def _resting_on(db: Db, gone: set[str]) -> dict[str, Claim]:
    """A claim that another source also bears out loses only its quote."""
    return {c.id: c for c in claims.quoting(db, gone) if all(quote.record in gone for quote in c.sources)}


def _in_chunks(db: Db, ids: set[str]) -> Iterator[Record]:
    ordered = sorted(ids)
    for start in range(0, len(ordered), 1000):
        yield from records.many(db, ordered[start : start + 1000]).values()


def _erase(db: Db, target: str) -> Erasure:
    standing.catch_up(db)
    plan, traces, drafts = _plan(db, target)
    doomed = claims.many(db, plan.claims).values()
    for claim in doomed:
        _release(db, claim)
    # What a mail merely passed on was another's mail, which the user has not asked to forget.
    asked_for = _in_chunks(db, set(plan.records) - set(plan.attachments) - set(plan.forwards))
    mails = (record for record in asked_for if record.mail or record.kind in forgotten_words.PASSED_ON)
    records.bury(db, list(forgotten_words.tombstones(db, mails)))
    records.bury(db, [*erasure.fingerprints(db, plan.records), *(claims.fingerprint(db, c.text) for c in doomed)])
    claims.delete(db, plan.claims)
    records.delete(db, plan.records)
    for source in plan.sources:
        sources.delete(db, source)
    for topic in {claim.topic for claim in doomed}:
        standing.settle(db, topic)
    entities.drop_unmentioned(db)
    erasure.drop_quoted_text(db, plan.quoted_by)
    erasure.scrub(db, traces, drafts.spared)
    draft_erasure.apply(db, drafts)
    erasure.compact_index(db)
    subject = plan.sources[0] if plan.sources else target
    audit.append(db, db.now, "forgotten", "user", subject, {"records": len(plan.records), "claims": len(plan.claims)})
    return plan


def _release(db: Db, claim: Claim) -> None:
    """Forgetting a claim revives nothing, and is a fall for all that rested on it."""
    if claim.current:
        rulings.offer_predecessors(db, claim, "forgotten")
    for earlier in claims.on_topic(db, claim.topic):
        if earlier.superseded_by == claim.id and not earlier.overruled_at:
            claims.update(db, earlier.id, overruled_at=claim.valid_from, overruled_by=claim.superseded_by)
    for dependant in claims.dependants(db, claim.id):
        standing.mark_for_review(db, dependant, standing.RESTED_ON_FORGOTTEN, None)
