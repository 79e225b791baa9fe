"""Has the model draft a card's reply: when the card is opened, and from a line of instruction."""

from collections.abc import Awaitable

from loomtui.domain.cards import Card
from loomtui.domain.text import one_line
from loomtui.tui.cards.board import Board
from loomtui.tui.widgets.dialogs import Ask
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.work import attempt


class DraftingBoard(Board):
    @property
    def can_draft(self) -> bool:
        card, config = self.card, self.loom.settings.config
        is_mail = card and card.open and card.action and card.action.kind.startswith("mail.") and card.draft is not None
        return bool(is_mail and (config.model or config.curation.model))

    def action_draft(self) -> None:
        def write(how: str | None) -> None:
            if card and how is not None:
                attempt(self, self._draft(card, self.loom.drafts.write(card.id, how)), only=f"draft {card.id}")

        if card := self.card:
            note = "Say how, or leave it empty. You see the draft before anything is sent."
            question = Ask(f"Draft a reply to “{one_line(card.title, 40)}”", note, placeholder="decline, kindly")
            self.app.push_screen(question, write)

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        """Textual also calls the board's own handler, which shows the card."""
        if card := self.card:
            attempt(self, self._draft_if_due(card), only=f"open {card.id}")

    async def _draft_if_due(self, card: Card) -> None:
        if await self.loom.drafts.is_due(card):
            await self._draft(card, self.loom.drafts.on_opening(card.id))

    async def _draft(self, card: Card, drafting: Awaitable[Card]) -> None:
        title = one_line(card.title, 40)
        self.say(f"Drafting a reply to “{title}”…")
        try:
            drafted = await drafting
        finally:
            self.say("")
        if drafted.draft != card.draft:
            self.say(f"Drafted a reply to “{title}”. It waits for your approval.")
