"""Keeps cards true: makes, updates, closes, wakes, mutes and groups them.

Each watcher says which causes hold right now, and this compares that with the cards that exist. The comparison
is done on a read first, so that nothing is written while nothing has changed.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial

from loomtui.cards import card_writer
from loomtui.cards.watchers.watcher import Scope, Watcher
from loomtui.domain.cards import GROUP, WAITING, Card, CardStatus, Proposal
from loomtui.domain.text import one_line
from loomtui.store import audit, cards, rules
from loomtui.store.db import Db, to_json

_GROUP_SIZE = 5
_GROUP_SPAN = timedelta(hours=24)


@dataclass(frozen=True, slots=True)
class Step:
    """One change that is due. `makes` is set where that is a new card."""

    apply: Callable[[Db], object]
    makes: Proposal | None = None


def due(db: Db, watchers: Iterable[Watcher], scope: Scope) -> Iterator[Step]:
    """Lazy on purpose: in a write, each stage sees what the one before has changed."""
    watched = set()
    for watcher in watchers:
        watched.add(watcher.name)
        yield from _watch(db, watcher, scope)
    muted = {(mute.field, mute.value) for mute in rules.mutes(db)}
    for card in cards.having(db):
        if (
            card.proposer not in watched
            and (current := card_writer.grounds(db, card.proposal, card.evidence)) != card.grounds
        ):
            yield _change(card, grounds=current, stale=True)
        silenced = not muted.isdisjoint({("sender", card.sender), ("type", card.type)})
        if card.status is CardStatus.SNOOZED and card.until and card.until <= db.now:
            yield _change(card, status=CardStatus.MUTED if silenced else CardStatus.WAITING, until=None)
        elif card.status is (CardStatus.WAITING if silenced else CardStatus.MUTED):
            yield _change(card, status=CardStatus.MUTED if silenced else CardStatus.WAITING)
    yield from _group(db, scope)


def _change(card: Card, **columns: object) -> Step:
    return Step(lambda db: cards.update(db, card.id, **columns))


def _watch(db: Db, watcher: Watcher, scope: Scope) -> Iterator[Step]:
    open = cards.of_proposer(db, watcher.name)
    making = scope.ticking or not watcher.on_tick
    if not open and not making:
        return
    by_cause = {card.proposal.cause: card for card in open}
    by_series = {card.proposal.series: card for card in open if card.proposal.series}
    unclaimed = {card.id: card for card in open}
    try:
        proposals = [card_writer.tidied(db, proposal) for proposal in watcher.watch(db, scope, open)]
    except Exception as error:  # One odd record must not take every card away. The next tick reports it.
        scope.failures[watcher.name] = error
        return
    for proposal in proposals:
        assert proposal.cause
        if card := by_cause.get(proposal.cause) or by_series.get(proposal.series or ""):
            if unclaimed.pop(card.id, None):
                yield from _update(db, card, proposal)
        elif not making:
            continue
        elif not cards.cause_known(db, proposal.cause):
            yield Step(partial(card_writer.file, proposal=proposal, proposer=watcher.name, run=scope.run), proposal)
        elif (closed := cards.of_cause(db, proposal.cause)) and closed.status is CardStatus.CLOSED:
            # Its cause is back, as when a change to a claim is undone. A card that the user ruled on never returns.
            current = card_writer.grounds(db, proposal, cards.cited(db, closed.id))
            yield _change(closed, status=CardStatus.WAITING, note=None, proposal=proposal, grounds=current)
    for card in unclaimed.values():
        yield Step(partial(close, id=card.id, reason=watcher.gone))


def _update(db: Db, card: Card, proposal: Proposal) -> Iterator[Step]:
    cited = cards.cited(db, card.id)
    current = card_writer.grounds(db, proposal, cited)
    if current != card.grounds:
        stale = card.stale or not _only_rerouted(db, card, proposal, cited)
        yield _change(
            card, proposal=proposal, grounds=current, stale=stale, explicit=card_writer.is_explicit(db, proposal)
        )
    elif to_json(proposal) != to_json(card.proposal):
        yield _change(card, proposal=proposal)
    if proposal.cause != card.proposal.cause:
        yield Step(lambda db: cards.add_cause(db, proposal.cause or "", card.id))


def _only_rerouted(db: Db, card: Card, proposal: Proposal, cited: tuple[str, ...]) -> bool:
    """Whether the evidence and the words are the same, and only the way changed, as after more trust is given."""
    as_before = replace(proposal, action=card.proposal.action, choices=card.proposal.choices)
    if card_writer.grounds(db, as_before, cited) != card.grounds:
        return False
    if proposal.choices and not card.choices:
        return card.drafter is None  # It can now be answered directly, and no draft of the user's is dropped.
    old, new = (
        [(action.target, to_json(action.payload)) for action in one.actions] for one in (card.proposal, proposal)
    )
    return old == new or not old


def close(db: Db, id: str, reason: str) -> None:
    cards.update(db, id, status=CardStatus.CLOSED, note=reason, until=None, stale=False)
    audit.append(db, db.now, "card.closed", "loomtui", id)


def _group(db: Db, scope: Scope) -> Iterator[Step]:
    open = cards.having(db)
    groups = {card.sender: card for card in open if card.proposer == GROUP}
    loose: dict[str, list[Card]] = {}
    for card in open:
        if card.sender and card.proposer != GROUP and card.group is None and card.status is CardStatus.WAITING:
            loose.setdefault(card.sender, []).append(card)
    for sender, group in groups.items():
        joining = loose.pop(sender or "", [])
        inside = [card for card in open if card.group == group.id] + joining
        yield from (_change(card, parent=group.id) for card in joining)
        if len(inside) < 2:
            yield Step(partial(close, id=group.id, reason="its cards no longer wait"))
        elif to_json(proposal := _summary(db, inside)) != to_json(group.proposal):
            yield _change(group, proposal=proposal, grounds=card_writer.grounds(db, proposal))
    for candidates in loose.values():
        if burst := _burst(candidates):
            yield Step(partial(_fold, burst=burst, run=scope.run))


def _burst(candidates: list[Card]) -> list[Card]:
    """The most cards whose causes arose close together, if they are enough for a group."""
    timed = sorted(((card.proposal.since or card.created, card) for card in candidates), key=lambda pair: pair[0])
    best, start = slice(0, 0), 0
    for end, (time, _) in enumerate(timed, 1):
        while time - timed[start][0] > _GROUP_SPAN:
            start += 1
        if end - start > best.stop - best.start:
            best = slice(start, end)
    burst = sorted((card for _, card in timed[best]), key=lambda card: int(card.id[1:]))
    return burst if len(burst) >= _GROUP_SIZE else []


def _summary(db: Db, inside: list[Card]) -> Proposal:
    first = inside[0]
    return card_writer.tidied(
        db,
        Proposal(
            type=GROUP,
            cause=f"{GROUP} {first.id}",
            title=f"{len(inside)} from {first.sender}: {'; '.join(card.title for card in inside[:20])}",
            why="They came close together. Skip and Later apply to them all.\n"
            + "\n".join(f"- {one_line(card.title, 100)}" for card in inside[:50]),
            evidence=tuple(id for card in inside for id in card.evidence),
            due=min((card.due for card in inside if card.due), default=None),
            priority=min(card.proposal.priority for card in inside),
            weight=max((card.proposal.weight for card in inside if card.proposal.weight), default=None),
            sender=first.sender,
        ),
    )


def _fold(db: Db, burst: list[Card], run: str | None) -> None:
    group = card_writer.file(db, _summary(db, burst), GROUP, run)
    for card in burst:
        cards.update(db, card.id, parent=group)


def waiting(db: Db) -> list[Card]:
    """What the list shows, most urgent first: a group stands for the cards in it."""
    open = cards.having(db)
    folded = {card.id for card in open if card.proposer == GROUP}
    return sorted((c for c in open if c.status in WAITING and c.group not in folded), key=lambda card: card.urgency)
