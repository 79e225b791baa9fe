"""Learning, from rulings only. A pattern becomes an improvement card, which changes nothing until it is approved."""

from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

from loomtui.actions.catalog import kind_of
from loomtui.authority.decision import level_of
from loomtui.cards.watchers.watcher import Scope
from loomtui.domain.actions import Action, Effect, Level, Outcome
from loomtui.domain.cards import BY_LEVEL, Card, CardStatus, Proposal
from loomtui.domain.claims import Claim, Kind
from loomtui.domain.records import Voice
from loomtui.domain.text import count
from loomtui.store import cards, intents, rules, runs, watching
from loomtui.store.db import Db

T = TypeVar("T")

_MEMORY = timedelta(days=60)
_REPEATED = 3
_TRUSTED = 5
_CAUTION = "The user has corrected your guesses before. Mark a guess as a guess, and ask before you remember one."


def improvements(db: Db, scope: Scope, open: list[Card]) -> Iterator[Proposal]:
    since = db.now - _MEMORY
    gestures = [ruling for ruling in cards.rulings_since(db, since) if ruling.channel != BY_LEVEL]
    ruled = list(cards.many(db, {ruling.card for ruling in gestures}).values())
    ruled = [card for card in ruled if card.status in (CardStatus.APPROVED, CardStatus.SKIPPED)]
    corrected = watching.corrected_since(db, since)
    yield from _skipped_senders(db, ruled)
    yield from _routine_approvals(db, scope, ruled)
    yield from _failing_tools(db, scope, intents.finished_since(db, since))
    yield from _corrected_topics(db, corrected)
    yield from _missing_kinds(scope, corrected)
    yield from _corrected_guesses(db, scope, corrected)


def _by(things: Iterable[T], key: Callable[[T], str | None]) -> Iterable[tuple[str, list[T]]]:
    found: dict[str, list[T]] = {}
    for thing in things:
        if name := key(thing):
            found.setdefault(name, []).append(thing)
    return found.items()


def _improvement(title: str, pattern: str, replay: str, action: Action, evidence: Iterable[str]) -> Proposal:
    return Proposal(
        type="improvement",
        cause=f"improvement {action.kind} {action.target} {action.payload.get('kind')} {action.payload.get('value')} "
        f"{action.payload.get('level')}",
        title=title,
        why=f"{pattern}\nOn past runs: {replay}\nUndoing this card reverts it, at any time.",
        evidence=tuple(evidence)[-12:],
        action=action,
        priority=3,
    )


def _skipped_senders(db: Db, ruled: list[Card]) -> Iterator[Proposal]:
    muted = {mute.value for mute in rules.mutes(db)}
    for sender, theirs in _by(ruled, lambda card: card.sender):
        if len(theirs) >= _REPEATED and sender not in muted and all(c.status is CardStatus.SKIPPED for c in theirs):
            yield _improvement(
                f"Mute {sender}",
                f"You skipped all {len(theirs)} of their cards that you ruled on.",
                f"{count(len(theirs), 'card')} would have stayed out of your list, and none that you approved.",
                Action("rule.mute", sender, {"field": "sender"}),
                (card.id for card in theirs),
            )


def _route(action: Action | None) -> str | None:
    return f"{action.kind} {action.target} {action.connector}" if action else None


def _routine_approvals(db: Db, scope: Scope, ruled: list[Card]) -> Iterator[Proposal]:
    grants = rules.grants(db)
    for _, same in _by(ruled, lambda card: _route(card.action)):
        action, ids = same[0].action, [card.id for card in same]
        assert action
        untouched = all(c.status is CardStatus.APPROVED and c.drafter != "user" and not c.choices for c in same)
        kind = kind_of(action)
        if kind.effect is not Effect.OUTBOUND or not untouched or not kind.automatable:
            continue
        pattern = f"You approved all {len(same)} such cards without an edit."
        replay = f"{count(len(same), 'action')} would have gone ahead without asking you, and none that you skipped."
        trust = scope.gate.connectors.trust(action.connector) if action.connector else None
        if offer := kind.leave_to_skip_the_card():
            if len(same) >= _REPEATED and action.target not in scope.config.tools.hosts:
                yield _improvement(offer[0], pattern, replay, offer[1], ids)
        elif len(same) >= _TRUSTED and level_of(action, kind.effect, grants, trust) is Level.ASK:
            change = Action("rule.level", action.target, {"kind": action.kind, "level": "auto"})
            if trust is Level.ASK:
                change = Action("rule.trust", action.target, {"kind": action.kind, "name": action.connector})
            yield _improvement(f"Stop asking for {action.kind} to {action.target}", pattern, replay, change, ids)


def _failing_tools(db: Db, scope: Scope, finished: list[intents.Intent]) -> Iterator[Proposal]:
    for _, tries in _by(finished, lambda intent: _route(intent.action)):
        last, action = tries[-_REPEATED:], tries[-1].action
        if len(last) < _REPEATED or any(one.receipt and one.receipt.outcome is not Outcome.FAILED for one in last):
            continue
        kind = kind_of(action)
        if kind.effect is not Effect.CORE and not scope.gate.refusal(db, action):
            failed = sum(bool(one.receipt and one.receipt.outcome is Outcome.FAILED) for one in tries)
            yield _improvement(
                f"Stop offering {action.kind} for {action.target}",
                f"It failed the last {_REPEATED} times.",
                f"{failed} tries that failed would not have been made, nor {len(tries) - failed} that worked.",
                Action("rule.level", action.target, {"kind": action.kind, "level": kind.fallback_level.value}),
                dict.fromkeys(one.card for one in tries if one.card),
            )


def _corrected_topics(db: Db, corrected: list[Claim]) -> Iterator[Proposal]:
    checked = rules.topics_to_confirm(db)
    for topic, wrong in _by(
        corrected, lambda claim: (claim.about and claim.voice is not Voice.USER and claim.topic) or None
    ):
        if len(wrong) >= _REPEATED and topic not in checked:
            yield _improvement(
                f"Check each new value on {topic}",
                f"You corrected what memory held on it {len(wrong)} times.",
                f"each of those {len(wrong)} values would have come to you as a card when it arrived.",
                Action("rule.confirm", topic),
                (claim.id for claim in wrong),
            )


def _missing_kinds(scope: Scope, corrected: list[Claim]) -> Iterator[Proposal]:
    notes = [claim for claim in corrected if claim.kind == Kind.NOTE and claim.about and "/" in claim.topic]
    for name, family in _by(notes, lambda claim: claim.topic.partition("/")[0]):
        known = name in (*Kind, *scope.config.memory.kinds)
        if len({claim.topic for claim in family}) >= _REPEATED and name.isalpha() and not known:
            yield _improvement(
                f"Make “{name}” a kind of claim",
                f"You keep correcting plain notes under {name}/.",
                f"{count(len(family), 'note')} could have been filed, found and listed as {name}.",
                Action("setting.add", "memory.kinds", {"value": name}),
                (claim.id for claim in family),
            )


def _corrected_guesses(db: Db, scope: Scope, corrected: list[Claim]) -> Iterator[Proposal]:
    guesses = [claim for claim in corrected if claim.voice is Voice.INFERENCE and claim.kind != Kind.TASK]
    if len(guesses) < _REPEATED:
        return
    from loomtui.cards.watchers.strategy_edit import with_slot

    name = scope.config.chat.strategy
    if source := with_slot(scope.paths.strategies, name, "caution", _CAUTION):
        turns = sum(run.trigger == "chat" for run in runs.since(db, guesses[0].learned))
        yield _improvement(
            f"Have the strategy {name} warn against guessing",
            f"You corrected or revoked {len(guesses)} of a model's inferences. This adds one slot: “{_CAUTION}”",
            f"it would have been in the prompt of {count(turns, 'chat turn')} since the first of them.",
            Action("setting.strategy", name, {"body": source}),
            (claim.id for claim in guesses),
        )
