"""The page of a claim, a record, a person or a project."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from textual.content import Content

from loomtui.domain.claims import Basis, Change, Claim, ClaimEvent, Relation, Status
from loomtui.domain.records import Record, Voice
from loomtui.domain.text import count
from loomtui.domain.times import day, moment
from loomtui.memory.browse import ClaimView, RecordView
from loomtui.memory.people import EntityView
from loomtui.memory.retention import Score
from loomtui.tui.memory.lines import STATUS_STYLES, mention, origin
from loomtui.tui.widgets.details import Block
from loomtui.tui.widgets.pictures import balance
from loomtui.tui.widgets.text import line, shown

GAP = Block(Content(""))
_EVIDENCE_SIGNS = {Relation.SUPPORTS: ("+ ", "$success"), Relation.WEAKENS: ("− ", "$error")}
_EVENT_WORDS: dict[str, str] = {
    Change.ADDED: "learned",
    Change.RESTATED: "said again in",
    Change.RULED: "ruled on by you",
    Change.EVIDENCE: "evidence changed:",
    Change.REVIEW: "marked for review:",
    Status.ACTIVE: "began to hold",
    Status.SUPERSEDED: "superseded by",
    Status.DISPUTED: "disputed by",
}


def claim_page(view: ClaimView, now: datetime) -> Iterator[Block]:
    claim = view.claim
    yield Block(shown(claim.text, "bold"))
    facts = line(" · ".join(filter(None, (claim.id, claim.kind, claim.basis, claim.about))), "dim")
    status = line(claim.remark or "holds now", STATUS_STYLES.get(claim.status, "$error"))
    if claim.basis is Basis.HYPOTHESIS and not claim.remark:
        status = line("not yet proven", "$accent")
    yield Block(Content.assemble(facts, (" · ", "dim"), status))
    if claim.doubt:
        yield Block(shown(f"! It {claim.caveat}", "$warning"), link=claim.doubt.record)
    elif claim.review_reason:
        yield Block(shown(f"! To review: {claim.review_reason}.", "$warning"))
    yield GAP
    yield Block(line(_whose_word(claim, now)), "Said by")
    if claim.valid_until or claim.due:
        dates = (("until", claim.valid_until), ("due", claim.due))
        yield Block(line(", ".join(f"{word} {moment(when, now)}" for word, when in dates if when)), "Holds")
    yield from _labelled("Source", (_quote(view.sources[quote.record], quote.quote, now) for quote in claim.sources))
    if view.evidence or claim.basis is Basis.HYPOTHESIS:
        yield Block(balance(claim.supports, claim.weakens, 16) if view.evidence else line("none yet"), "Evidence")
        yield from _labelled(" ", (_evidence(relation, other, now) for relation, other in view.evidence))
    yield from _labelled("Bears on", (_evidence(relation, other, now) for relation, other in view.bears_on))
    yield from _links("Rests on", view.rests_on, now)
    yield from _links("Carries", view.dependants, now)
    yield from _labelled("About", (Block(line(entity.name), link=entity.id) for entity in view.entities))
    if len(view.history) > 1:
        yield from _labelled("History", timeline(view.history, now, here=claim.id))


def history_page(view: ClaimView, now: datetime) -> Iterator[Block]:
    claim = view.claim
    yield Block(shown(f"History of {claim.about or claim.id}", "bold"))
    yield GAP
    yield from _labelled("In the world", timeline(view.history, now, here=claim.id))
    yield GAP
    yield from _labelled(f"Log of {claim.id}", (_event(event, now) for event in view.events))


def record_page(view: RecordView, now: datetime, quotes: Sequence[str] = ()) -> Iterator[Block]:
    """`quotes` are marked in the text."""
    record = view.record
    yield Block(line(" › ".join(filter(None, (record.title, record.place))) or origin(record), "bold"))
    facts = (record.id, record.kind, record.author, record.time and moment(record.time, now))
    yield Block(line(" · ".join(str(fact) for fact in facts if fact), "dim"))
    if record.retired and record.kind != "statement":
        yield Block(line("! Its source has since changed or dropped this.", "$warning"))
    for claim in view.claims:
        if claim.superseded_by:
            yield Block(
                line(f"! Outdated: {claim.superseded_by} has replaced what {claim.id} drew from this.", "$warning")
            )
    yield GAP
    text = shown(record.text)
    for quote in quotes:
        text = text.highlight_regex("(?i)" + r"\s+".join(map(re.escape, quote.split())), style="reverse")
    yield Block(text)
    yield GAP
    yield from _links("Claims", view.claims, now)
    yield from _links("Covers", view.covers, now)
    yield from _links("Digest", view.summaries, now)
    yield from _links("Before", [view.before] if view.before else [], now)
    yield from _links("After", [view.after] if view.after else [], now)
    if record.mail and record.mail.to:
        yield Block(line(", ".join((*record.mail.to, *record.mail.cc))), "To")
    yield Block(shown(record.source + (" (local only)" if record.local_only else "")), "Source")


def entity_page(view: EntityView, now: datetime) -> Iterator[Block]:
    entity = view.entity
    yield Block(line(entity.name, "bold"))
    also = f" · also {', '.join(entity.aliases)}" if entity.aliases else ""
    yield Block(line(f"{entity.id} · {entity.kind}{also}", "dim"))
    yield GAP
    yield from _links("Holds now", [claim for claim in view.timeline if claim.current], now)
    yield GAP
    yield from _labelled("Timeline", timeline(view.timeline, now))


def retention(score: Score) -> Block:
    idle = count(int(score.idle_days), "day")
    recalled = f"recalled {count(score.accesses, 'time')}" if score.accesses else "never recalled"
    why = score.held or ", ".join([score.importance_why, recalled, *[f"idle {idle}"] * (score.idle_days >= 1)])
    return Block(line(f"{score.tier} tier, {score.score:.2f}: {why}", "dim"), "Retention")


def timeline(claims: Sequence[Claim], now: datetime, here: str | None = None) -> Iterator[Block]:
    """A filled dot for what holds, a hollow one for what does not."""
    width = max((len(day(claim.valid_from, now)) for claim in claims), default=0)
    for claim in claims:
        dot = ("●", STATUS_STYLES[claim.status]) if claim.current else ("○", "dim")
        text = Content.assemble(day(claim.valid_from, now).rjust(width), " ", dot, " ", mention(claim, now))
        yield Block(text.stylize("bold") if claim.id == here else text, link=claim.id, indent=width + 3)


def _whose_word(claim: Claim, now: datetime) -> str:
    who = {
        Voice.USER: "you",
        Voice.OUTSIDE: f"{claim.author or 'an outside source'}",
        Voice.INFERENCE: f"{claim.author or 'a model'} (inferred)",
    }[claim.voice]
    learned = "" if day(claim.learned, now) == day(claim.valid_from, now) else f"; learned {day(claim.learned, now)}"
    sure = "" if claim.confidence >= 1 else f"; {claim.confidence:.0%} sure"
    return f"{who}, {day(claim.valid_from, now)}{learned}{sure}"


def _quote(record: Record, quote: str, now: datetime) -> Block:
    if record.kind == "statement":
        return Block(line(f"stated directly on {moment(record.when, now)}", "dim"), link=record.id)
    who = line(f"{origin(record)}, {day(record.when, now)}:", "dim")
    return Block(Content.assemble((record.id, "$primary"), " ", who, " ", line(f"“{quote}”", "italic")), link=record.id)


def _evidence(relation: Relation, claim: Claim, now: datetime) -> Block:
    sign = _EVIDENCE_SIGNS.get(relation, ("~ ", "$warning"))
    return Block(Content.assemble(sign, mention(claim, now)), link=claim.id, indent=2)


def _event(event: ClaimEvent, now: datetime) -> Block:
    words = _EVENT_WORDS.get(event.what, event.what)
    what = f"{words} {event.other}" if event.other else words.removesuffix(" by").rstrip(":")
    return Block(Content.assemble((moment(event.time, now), "dim"), " ", what), link=event.other)


def _links(label: str, items: Iterable[Claim | Record], now: datetime) -> Iterator[Block]:
    return _labelled(label, (Block(mention(item, now), link=item.id) for item in items))


def _labelled(label: str, blocks: Iterable[Block]) -> Iterator[Block]:
    for number, block in enumerate(blocks):
        yield Block(block.text, " " if number else label, block.link, block.indent)
