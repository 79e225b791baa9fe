"""The reply when there is no model: what holds, or the best passage, with its source first."""

import re
from datetime import datetime
from pathlib import Path

from loomtui.chat.ctx_host import CtxHost
from loomtui.chat.scope import Scope
from loomtui.domain.claims import Basis, Claim
from loomtui.domain.markdown import literal
from loomtui.domain.records import Hit, Layer, Record, Voice
from loomtui.domain.text import one_line
from loomtui.domain.times import day
from loomtui.memory.recall.excerpts import excerpt

_HITS = 10
_CLAIMS = 2
_OTHERS = 2  # further sources, named after the answer
_NEAR_BEST = 0.4  # of the best hit's score; with no model to sift them, weak matches are only noise
_WIDTH = 220
_ADD_FILES = "Add files with `/add PATH` or `loomtui ingest PATH`."
# On one line, list items and lines such as "Risk: …" would run into each other.
_NEW_ITEM = re.compile(r"(?<=\S)\s{0,8}\n {0,8}(?:[-*] |(?=[A-Z][a-z]{2,12}(?: \([^)\n]{1,40}\))?: ))")
_HEADINGS = re.compile(r"^#{1,6} .*", re.MULTILINE)


async def answer(scope: Scope, services: CtxHost, question: str) -> tuple[str, list[str]]:
    """The text and the ids that it cites. The strategy's own searches are used, if it made any."""
    hits = services.hits if services.hits is not None else await services.search(question, _HITS, {})
    stated = [hit for hit in hits if (hit.replaced_by and hit.misleading) or hit.layer is Layer.INTERPRETATION]
    named = [hit.replaced_by or hit.id for hit in stated]
    memory = scope.run.memory
    found = await memory.claims(named)
    found |= await memory.claims(rival for claim in found.values() for rival in claim.rivals)
    ranked = [found[id] for id in named if id in found and found[id].current][:_CLAIMS]
    holding = {id: found[id] for claim in ranked for id in (claim.id, *claim.rivals) if found[id].current}
    others = {hit.id: hit for hit in hits if hit.layer is not Layer.INTERPRETATION}
    # What a model once replied is no evidence.
    turns = await memory.fetch([id for id, hit in others.items() if hit.kind == "turn"])
    evidence = [hit for id, hit in others.items() if id not in turns or turns[id].voice is Voice.USER]
    floor = _NEAR_BEST * max((hit.score for hit in hits), default=0)
    passages = sorted((hit for hit in evidence if hit.score >= floor), key=lambda hit: hit.misleading)[: 1 + _OTHERS]

    now = scope.run.settings.clock.now()
    parts = [_claim_line(claim, now) for claim in holding.values()]
    if passages and not holding:
        parts.append(_passage_line(passages[0], question, now))
    if further := passages[:_OTHERS] if holding else passages[1:]:
        parts.append("Also: " + "; ".join(f"{_source(hit, now)} [{hit.id}]" for hit in further))
    if not holding and not passages:
        advice = _ADD_FILES if await memory.is_empty() else "Try other words."
        parts.append(f"Nothing in memory matches. {advice}")
    parts.append(f"*Recall only: no model is in use. {one_line(await memory.recall_note() or '')}".rstrip() + "*")
    doubting = [claim.doubt.record for claim in holding.values() if claim.doubt]
    cited = [*holding, *doubting, *(hit.id for hit in (further if holding else passages))]
    memory.note(cited)
    return "\n\n".join(parts), cited


def origin(found: Hit | Record | Claim, now: datetime | None = None) -> str:
    """Where something is from, in a few words. Without `now`, its date has the year, for a label that is stored."""

    def dated(when: datetime) -> str:
        return day(when, now) if now else f"{when.day} {when:%b %Y}"

    if isinstance(found, Claim):
        standing = "" if found.status == "active" else f", {found.status}"
        return f"{found.kind}, {found.basis}{standing}, {dated(found.valid_from)}"
    name = Path(found.source).name or found.source
    place = (found.place or "").removeprefix(found.title or "").lstrip(" ›")
    facts = [found.title or name, place, found.author, dated(found.time) if found.time else None]
    return ", ".join(dict.fromkeys(one_line(fact, 60) for fact in facts if fact))


def _source(hit: Hit, now: datetime) -> str:
    who = (hit.author or "").partition(" <")[0]
    facts = [who, hit.title or Path(hit.source).name, day(hit.time, now) if hit.time else ""]
    return (
        literal(", ".join(dict.fromkeys(one_line(fact, 40) for fact in facts if fact))) + " (outdated)" * hit.misleading
    )


def _claim_line(claim: Claim, now: datetime) -> str:
    who = "You" if claim.voice is Voice.USER else (claim.author or "Imported").partition(" <")[0]
    doubt = "disputed" if claim.rivals else "may have changed" if claim.needs_review else ""
    guess = "untested" if claim.basis is Basis.HYPOTHESIS else ""
    source = ", ".join(filter(None, [literal(who, 40), day(claim.valid_from, now), doubt, guess]))
    line = f"**{source}** [{claim.id}] {literal(claim.titled, _WIDTH)}"
    return f"{line}\n\n{literal(claim.doubt.told(now, _WIDTH))} [{claim.doubt.record}]" if claim.doubt else line


def _passage_line(hit: Hit, question: str, now: datetime) -> str:
    body = _NEW_ITEM.sub(" · ", _HEADINGS.sub("", hit.passage).strip() or hit.text)
    return f"**{_source(hit, now)}** [{hit.id}] “{literal(excerpt(body, question, _WIDTH))}”"
