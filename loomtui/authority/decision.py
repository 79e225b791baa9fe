"""Whether an action is done, becomes a card or is refused, going by the user's levels alone."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from loomtui.domain.actions import Action, Effect, Level, Receipt
from loomtui.domain.authority import ANY, Grant
from loomtui.domain.cards import Card
from loomtui.domain.text import one_line

DEFAULT_LEVELS = {
    Effect.READ: Level.AUTO,
    Effect.DRAFT: Level.AUTO,
    Effect.OUTBOUND: Level.ASK,
    Effect.CORE: Level.EXPLICIT,
}
_STRICTEST_FIRST = (Level.OBSERVE, Level.DRAFT, Level.EXPLICIT, Level.ASK, Level.AUTO)


class Decision(StrEnum):
    AUTO = "auto"
    CARD = "card"
    REFUSE = "refuse"


@dataclass(frozen=True, slots=True)
class Verdict:
    decision: Decision
    reason: str
    card: Card | None = None
    receipt: Receipt | None = None


def level_of(action: Action, effect: Effect, grants: Iterable[Grant], trust: Level | None = None) -> Level:
    """The strictest level among all that it reaches. Its connector's trust is a ceiling."""
    if effect is Effect.CORE:
        return Level.EXPLICIT
    if trust is Level.OBSERVE and effect is not Effect.READ:
        return trust
    own = {grant.target: grant.level for grant in grants if grant.kind == action.kind}
    general = own.get(ANY) or DEFAULT_LEVELS[effect]
    reached = [target.lower() for target in (action.target, *action.recipients)]
    levels = [own.get(target) or own.get("@" + target.rpartition("@")[2]) or general for target in reached]
    if trust and effect is Effect.OUTBOUND:
        levels.append(trust)
    return min(levels, key=_STRICTEST_FIRST.index)


def permits(level: Level, effect: Effect) -> bool:
    """Whether such an action can be done at all, with the user's approval if need be."""
    if level is Level.OBSERVE:
        return effect is Effect.READ
    return level is not Level.DRAFT or effect in (Effect.READ, Effect.DRAFT)


def decide(action: Action, effect: Effect, grants: Iterable[Grant], trust: Level | None) -> Verdict:
    level = level_of(action, effect, grants, trust)
    if not permits(level, effect):
        if level is trust:
            reason = f"The connector {one_line(action.connector or '')} is trusted only to {level}."
            return Verdict(Decision.REFUSE, f"{reason} `loomtui connect trust` changes that.")
        return Verdict(Decision.REFUSE, f"{action.kind} is limited to {level} here. See `loomtui authority`.")
    if level not in (Level.ASK, Level.EXPLICIT):  # Observe lets reading through, and draft lets drafting.
        return Verdict(Decision.AUTO, f"{action.kind} is automatic here.")
    needs = "your explicit instruction" if level is Level.EXPLICIT else "your approval"
    return Verdict(Decision.CARD, f"{action.kind} needs {needs}.")
