"""One message in the transcript."""

from collections.abc import Iterator, Mapping

from textual.app import ComposeResult
from textual.containers import VerticalGroup
from textual.content import Content
from textual.style import Style
from textual.widgets import Static

from loomtui.domain.cards import WAITING, Card, CardStatus
from loomtui.domain.conversations import ChatMessage, Ending, ToolUse
from loomtui.domain.text import count
from loomtui.tui.chat.body import Body
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.messages import ItemRequested
from loomtui.tui.widgets.text import line, shown

_SIGNS = {"done": ("✓", "$success"), "card": ("?", "$warning"), "refused": ("✗", "$warning"), "failed": ("✗", "$error")}


class _Lines(Static):
    DEFAULT_CSS = "_Lines { display: none; link-color: $primary; link-style: none; }"
    _lines = Content("")

    def set(self, lines: Iterator[Content]) -> None:
        content = Content("\n").join(lines)
        if not content.is_same(self._lines):
            self._lines, self.display = content, bool(content)
            self.update(content)

    def action_open(self, id: str) -> None:
        self.post_message(ItemRequested(id))


class Note(VerticalGroup):
    """Something that loomtui itself says, such as the greeting. It is no part of the conversation."""

    DEFAULT_CSS = "Note { border-left: outer $secondary; padding-left: 1; margin-bottom: 1; }"

    def __init__(self, text: str) -> None:
        self.text, self._body = text, Body(text)
        super().__init__(self._body)

    async def drawn(self) -> None:
        await self._body.drawn.wait()


class MessageView(VerticalGroup):
    DEFAULT_CSS = """
    MessageView {
        border-left: blank; padding-left: 1; margin-bottom: 1;
        .card { border: round $warning; padding: 0 1; }
    }
    """

    def __init__(self, message: ChatMessage) -> None:
        super().__init__()
        self.message = message
        self.cards: list[Card] = []
        self.unfolded = False
        self._head, self._card, self._foot = _Lines(), _Lines(classes="card"), _Lines()
        self._body = Body(message.text) if message.role == "assistant" else None

    def compose(self) -> ComposeResult:
        yield from filter(None, (self._head, self._body, self._card, self._foot))

    def on_mount(self) -> None:
        self.show(self.message)

    @property
    def card(self) -> Card | None:
        """The one that a ruling is for: the first that waits, or else the last that could be undone."""
        waiting = [card for card in self.cards if card.status in WAITING]
        approved = [card for card in self.cards if card.status is CardStatus.APPROVED]
        return next(iter(waiting or approved[::-1] or self.cards[::-1]), None)

    @property
    def undoable(self) -> Card | None:
        """The last change that was made at once, or else the card that was ruled on."""
        done = [card for card in self.cards if card.done_unasked and card.status is CardStatus.APPROVED]
        card = done[-1] if done else self.card
        return card if card and card.status not in WAITING else None

    @property
    def awaits_ruling(self) -> bool:
        return any(card.status in WAITING for card in self.cards)

    def show(self, message: ChatMessage, cards: Mapping[str, Card] | None = None) -> None:
        self.message = message
        if cards is not None:
            self.cards = [cards[use.card] for use in message.details.tools if use.card and use.card in cards]
        if not self.is_attached:
            return
        self._head.set(self._heading())
        if self._body:
            self._body.display = bool(message.text)
            self._body.show(message.text, growing=message.status is Ending.WRITING)
        self._card.set(self._card_lines())
        self._foot.set(self._footing())

    async def drawn(self) -> None:
        if self._body and self._body.is_attached:
            await self._body.drawn.wait()

    def _heading(self) -> Iterator[Content]:
        message, details = self.message, self.message.details
        place = f"  ‹{message.versions.index(message.id) + 1}/{len(message.versions)}›" * (len(message.versions) > 1)
        if message.role == "user":
            yield Content.assemble(("you", "bold $accent"), (place, "dim"), "  ", shown(message.text, "bold", 4000))
            yield from (line(f"attached: {name}", "dim") for name in details.attachments)
            return
        spent = [count(message.tokens, "token") if message.tokens else "", f"${message.cost:.4f}" * bool(message.cost)]
        facts = "".join(f" · {fact}" for fact in (message.strategy, *spent) if fact)
        yield Content.assemble(line(message.model or "memory", "bold $secondary"), (facts + place, "dim"))
        if details.reasoning and self.unfolded:
            yield Content.assemble(("▾ reasoning\n", "dim"), shown(details.reasoning, "dim italic"))
        elif details.reasoning:
            words = count(details.reasoning.count(" ") + 1, "word")
            yield Content.styled(f"▸ reasoning, {words} ({key_for(self, 'chat.reasoning')} unfolds)", "dim")
        changes = {card.id: card for card in self.cards if card.done_unasked}
        for use in details.tools:
            yield self._change_line(changes[use.card]) if use.card in changes else _tool_line(use)
        if not message.model:  # It arrives whole and is shown from its top, where a model's is followed to its end.
            yield from self._warnings()

    def _change_line(self, card: Card) -> Content:
        if card.status is not CardStatus.APPROVED:
            return Content.assemble(("↶ undone: ", "$warning"), shown(card.title, "dim"))
        keys = f"  {key_for(self, 'chat.escape')}, then {key_for(self, 'chat.undo')} undoes"
        return Content.assemble(_SIGNS["done"], " ", shown(card.title), (keys * (card == self.undoable), "dim"))

    def _warnings(self) -> Iterator[Content]:
        return (shown(f"! {warning}", "$warning") for warning in self.message.details.warnings)

    def _card_lines(self) -> Iterator[Content]:
        if (card := self.card) is None or card.done_unasked:
            return
        yield Content.assemble(_link(card.id), " ", line(card.title, "bold"), (f"  {card.standing}", "$warning"))
        if card.receipt:
            yield shown(card.receipt.detail, limit=600)
        if card.pending and card.until and card.until > card.changed:
            yield Content.styled(f"Goes ahead at {card.until:%H:%M:%S}; {key_for(self, 'chat.undo')} undoes.", "dim")
        if card.status not in WAITING:
            return
        yield shown(card.draft) if card.draft else shown(card.why, "dim")
        if card.choices:
            yield shown(" or ".join(f"“{choice.label}”" for choice in card.choices))
        else:
            yield Content.assemble(("Will ", "dim"), shown(card.will))
        keys = "  ".join(f"{key_for(self, f'chat.{verb}')} {verb}" for verb in ("approve", "edit", "later", "skip"))
        yield Content.assemble((f"{key_for(self, 'chat.escape')}, then  ", "dim"), (keys, "$primary"))

    def _footing(self) -> Iterator[Content]:
        message, details = self.message, self.message.details
        if message.model:  # A recall-only reply names its sources in its text.
            yield from (Content.assemble(_link(c.id), " ", line(c.label, "dim", None)) for c in details.citations[:12])
            yield from self._warnings()
        again = f"{key_for(self, 'chat.regenerate')} tries again." if message.status is not Ending.DONE else ""
        if message.status is Ending.FAILED:
            yield shown(f"✗ {details.error or 'It failed.'} {again}", "$error")
        elif message.status is Ending.STOPPED:
            yield Content.styled(f"■ Stopped. {again}", "dim")


def _link(id: str) -> Content:
    return Content(f"[{id}]").stylize("$primary").stylize(Style.from_meta({"@click": f"open({id!r})"}))


def _tool_line(use: ToolUse) -> Content:
    asked = line(str(next(iter(use.arguments.values()), "")), "dim").truncate(44, ellipsis=True)
    problem = line(f" {use.status}: {use.result}", "dim") if use.status in ("refused", "failed") else ""
    return Content.assemble(_SIGNS[use.status], " ", line(use.name), " ", asked, " " * bool(problem), problem)
