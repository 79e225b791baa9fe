"""The reply when there is no model: current claims and the best passages, cited."""

import re
from datetime import datetime
from pathlib import Path

from loomtui.chat.ctx_host import CtxHost
from loomtui.chat.scope import Scope
from loomtui.domain.claims import Claim
from loomtui.domain.records import Hit, Layer, Record, Voice
from loomtui.domain.text import one_line
from loomtui.domain.times import day
from loomtui.memory.recall.excerpts import excerpt

_HITS = 10
_CLAIMS = 4
_PASSAGES = 5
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
    passages = sorted((hit for hit in evidence if hit.score >= floor), key=lambda hit: hit.misleading)[:_PASSAGES]

    now = scope.run.settings.clock.now()
    parts = ["*Recall only: no model is in use, so this is what memory holds.*"]
    if holding:
        parts += ["**What holds now**", "\n".join(_claim_line(claim, now) for claim in holding.values())]
    if passages:
        parts += ["**Passages**", "\n".join(_passage_line(hit, question, now) for hit in passages)]
    if not holding and not passages:
        advice = _ADD_FILES if await memory.is_empty() else "Try other words."
        parts.append(f"Nothing in memory matches. {advice}")
    if note := await memory.recall_note():
        parts.append(f"*{one_line(note)}*")
    cited = [*holding, *(hit.id for hit in passages)]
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


def _claim_line(claim: Claim, now: datetime) -> str:
    return f"- [{claim.id}] {one_line(claim.titled, _WIDTH)} ({origin(claim, now)})"


def _passage_line(hit: Hit, question: str, now: datetime) -> str:
    outdated = "**Outdated.** " if hit.misleading else ""
    body = hit.holding or (_HEADINGS.sub("", hit.text).strip() if hit.place else "")  # Its origin names the headings.
    body = _NEW_ITEM.sub(" · ", body or hit.passage)
    return f"- [{hit.id}] {outdated}“{excerpt(body, question, _WIDTH)}” ({origin(hit, now)})"
