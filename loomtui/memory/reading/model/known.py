"""Picks the claims to show beside some records. The model can only settle, change or build on what it is shown."""

from collections.abc import Iterator
from itertools import chain

from loomtui.domain.claims import CURRENT, Basis, Claim, Status
from loomtui.domain.records import Layer, Voice
from loomtui.memory.reading.model.request import Request, claim_line
from loomtui.memory.recall.query import content_words
from loomtui.memory.recall.recall import Recall
from loomtui.models.tokens import count_tokens
from loomtui.store import claims, curation, privacy, readings
from loomtui.store.db import Db
from loomtui.store.store import Store

_OPEN = CURRENT | {Status.PROPOSED}
_QUERY = 800  # characters
_HITS = 4
_STEERING, _OTHERS_OWED, _LATEST = 300, 40, 12


async def choose(store: Store, recall: Recall, request: Request, tokens: int) -> list[Claim]:
    scores: dict[str, float] = {}
    for query in _queries(request):
        hits = await recall.search(
            query, _HITS, layers=[Layer.INTERPRETATION], remote=not request.local_only, touch=False
        )
        for hit in hits:
            scores[hit.id] = max(hit.score, scores.get(hit.id, 0))
    return await store.read(_that_fit, request, sorted(scores, key=lambda id: -scores[id]), tokens)


def _queries(request: Request) -> Iterator[str]:
    for conversation in request.conversations:
        text = " ".join([conversation.new[0].record.title or "", *(part.text for part in conversation.new)])
        for start in range(0, len(text), _QUERY):
            yield text[start : start + _QUERY]


def _that_fit(db: Db, request: Request, alike: list[str], tokens: int) -> list[Claim]:
    """The most pertinent are taken first. They are shown in the order in which they were made."""
    replaced = [part.record.id for part in request.new if not part.start]
    misread = {claim.id for claim in readings.made_from(db, replaced)}
    # What the replaced readings settled is about to be open again, unless the model settles it too.
    reopened = claims.many(db, (id for record in replaced for id in readings.effects_of(db, record))).values()
    found, owed = claims.many(db, alike), readings.open_commitments(db)[::-1]
    # The user's own words can settle anything, without naming whom it was owed by.
    by_user = any(part.record.voice is Voice.USER for part in request.new)
    others = chain(
        curation.claims_of_threads(db, request.ids),
        _open_items(owed, request),
        (found[id] for id in alike if id in found),
        curation.steering_claims(db, _STEERING),
        owed[:_OTHERS_OWED] if by_user else (),
        curation.latest_claims(db, _LATEST),
    )
    latest = request.new[-1].record.when
    chosen: dict[str, Claim] = {}
    for claim in chain(reopened, (claim for claim in others if claim.status in _OPEN)):
        # The built-in reader's guesses at later records will be replaced in their turn.
        premature = claim.basis is Basis.INFERENCE and claim.valid_from > latest
        if claim.id in chosen or claim.id in misread or premature:
            continue
        if privacy.hides(claim, remote=not request.local_only):
            continue
        tokens -= count_tokens(claim_line(claim))
        if tokens < 0:
            break
        chosen[claim.id] = claim
    return sorted(chosen.values(), key=lambda claim: int(claim.id[1:]))


def _open_items(owed: list[Claim], request: Request) -> Iterator[Claim]:
    """What is owed by or to anyone who writes, is written to, or is named."""
    addresses = {address for conversation in request.conversations for address in conversation.names}
    people = (name for conversation in request.conversations for name in conversation.people)
    words = content_words(" ".join([*people, *(part.text for part in request.new)]))
    for claim in owed:
        if claim.owed and (claim.owed.address in addresses or content_words(claim.owed.person) & words):
            yield claim
