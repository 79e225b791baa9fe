"""Which of the keys for a card's mail apply to a card."""

from collections.abc import Sequence

from loomtui.domain.cards import Card, Evidence
from loomtui.domain.letters import Envelope, is_mail

ACTIONS = ("archive", "thread", "forward", "everyone", "envelope")


def applies(action: str, card: Card, evidence: Sequence[Evidence]) -> bool:
    if action == "envelope":
        return card.open and card.envelope is not None
    if action == "everyone":
        offered = [Envelope.of(one) for one in card.proposal.actions if is_mail(one)]
        several = any(len(one.to) + len(one.cc) > 1 for one in filter(None, [*offered, card.envelope]))
        return card.open and bool(card.answers) and several
    from_mail = bool(card.answers) or any(one.is_mail for one in evidence)
    return from_mail and (card.open or action != "archive")
