"""Each recent mail from a person, with what was made of it."""

from collections.abc import Mapping

from textual.binding import Binding
from textual.content import Content

from loomtui.domain.text import one_line
from loomtui.domain.times import day, moment
from loomtui.domain.triage import INBOX_DAYS, InboxItem
from loomtui.tui.cards.side_tab import SideTab
from loomtui.tui.widgets.details import Block
from loomtui.tui.widgets.messages import ItemRequested, MailRequested, ThreadRequested
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt


class InboxTab(SideTab[InboxItem]):
    EMPTY = f"No mail from a person in the last {INBOX_DAYS} days."
    BINDINGS = [
        Binding("r", "reply", "Reply", tooltip="This needed me: make a card to answer it", id="inbox.reply"),
        Binding("t", "task", "Task", tooltip="This needed me: make a task of it", id="inbox.task"),
        Binding("n", "not_for_me", "Not for me", id="inbox.not_for_me"),
        Binding("f", "forward", "Forward", id="inbox.forward"),
        Binding(
            "exclamation_mark",
            "important",
            "Important",
            tooltip="Mark its sender as important, or unmark them",
            id="inbox.important",
        ),
    ]

    async def load(self) -> Mapping[str, InboxItem]:
        return {item.id: item for item in await self.loom.inbox.items()}

    def row(self, item: InboxItem, width: int) -> Content:
        state = line(item.needs, "$warning", 7) if item.waits else line("closed" if item.outcome else "–", "dim", 7)
        date = line(day(item.time, self.loom.settings.clock.now()), "dim")
        who = line(item.author, width=min(16, width // 4))
        room = width - state.cell_length - who.cell_length - date.cell_length - 2
        return Content.assemble(state, who, " ", line(item.subject, "" if item.waits else "dim", room), " ", date)

    def blocks(self, item: InboxItem) -> list[Block]:
        now = self.loom.settings.clock.now()
        verdict = {"reply": "A reply", "action": "Something done", "nothing": "Nothing"}[item.needs]
        verdict += f", but {item.outcome}" if item.outcome else f", by {moment(item.due, now)}" if item.due else ""
        return [
            Block(shown(f"{verdict}. {item.why}", limit=400), "Needs"),
            Block(line(f"{item.author} <{item.address}>, {moment(item.time, now)}"), "From"),
            Block(shown(item.opening.strip()), "Mail"),
        ]

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return self.item is not None and (action != "not_for_me" or self.item.needs != "nothing")

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        event.stop()
        self.post_message(ThreadRequested(event.key))

    def action_forward(self) -> None:
        if self.item:
            self.post_message(MailRequested(forward=self.item.id))

    def action_reply(self) -> None:
        async def open_its_card(item: InboxItem) -> None:
            card = item.card if item.waits and item.card else (await self.loom.inbox.needed_me(item.id)).id
            self.post_message(ItemRequested(card))

        if self.item:
            attempt(self, open_its_card(self.item))

    def action_task(self) -> None:
        if item := self.item:
            self.change(self.loom.inbox.make_task(item.id), f"Made a task of “{one_line(item.subject, 40)}”.")

    def action_not_for_me(self) -> None:
        if item := self.item:
            self.change(self.loom.inbox.not_for_me(item.id), "Noted. Mail like this will count for less.")

    def action_important(self) -> None:
        async def toggle(item: InboxItem) -> None:
            on = await self.loom.inbox.toggle_important(item.address, channel="app")
            self.say(f"{item.author} is {'now' if on else 'no longer'} marked as important.")

        if self.item:
            attempt(self, toggle(self.item))
