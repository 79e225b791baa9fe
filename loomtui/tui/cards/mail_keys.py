"""What the cards pane knows of the mail behind a card. Those of its keys that are rulings are in `pane.py`."""

from loomtui.domain.cards import Card
from loomtui.domain.letters import Envelope, is_mail
from loomtui.loom import Loom
from loomtui.tui.cards.drafting import DraftingBoard
from loomtui.tui.widgets.messages import MailRequested, ThreadRequested

MAIL_KEYS = ("archive", "thread", "forward", "everyone", "envelope")


class MailBoard(DraftingBoard):
    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self.drafted: set[str] = set()  # cards whose draft the user has saved here, though perhaps unchanged

    def mail_key_applies(self, action: str) -> bool:
        if (card := self.card) is None:
            return False
        if action == "envelope":
            return card.open and card.envelope is not None
        if action == "everyone":
            offered = [Envelope.of(one) for one in card.proposal.actions if is_mail(one)]
            several = any(len(one.to) + len(one.cc) > 1 for one in filter(None, [*offered, card.envelope]))
            return card.open and bool(card.answers) and several
        from_mail = bool(card.answers) or any(one.is_mail for one in self.evidence_of(card))
        return from_mail and (card.open or action != "archive")

    def is_stock(self, card: Card) -> bool:
        """Whether Approve would send words that only hold the place of an answer."""
        choice = self.triage.choice_of(card)
        action = card.choices[choice - 1].action if choice else card.action
        sends_draft = action is not None and "body" in action.payload
        return sends_draft and card.id not in self.drafted and self.loom.mail.is_stock(card)

    def action_thread(self) -> None:
        if self.card:
            self.post_message(ThreadRequested(self.card.id))

    def action_forward(self) -> None:
        if self.card:
            self.post_message(MailRequested(forward=self.card.id))
