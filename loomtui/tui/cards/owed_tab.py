"""What the user owes and is owed."""

from collections.abc import Awaitable, Callable, Mapping
from datetime import datetime
from functools import partial

from textual.binding import Binding
from textual.content import Content

from loomtui.domain.owed import Debt
from loomtui.domain.text import one_line
from loomtui.domain.times import END_OF_DAY, day, moment, parse_time
from loomtui.loom import Loom
from loomtui.memory.rulings import Snapshot
from loomtui.tui.cards.side_tab import SideTab
from loomtui.tui.widgets.details import Block
from loomtui.tui.widgets.dialogs import Ask
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.messages import ItemRequested, ThreadRequested
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown


class OwedTab(SideTab[Debt]):
    EMPTY = "Nothing is owed, either way.\n\nPromises and requests appear here from your mail, sent mail included."
    BINDINGS = [
        Binding("x", "finish", "Done", tooltip="It was delivered", id="owed.done"),
        Binding("l", "move", "New date", id="owed.move"),
        Binding("D,delete", "drop", "Drop", tooltip="It is no longer owed, or never was", id="owed.drop"),
        Binding("u", "undo", "Undo", id="owed.undo"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._undoing: list[Callable[[], Awaitable[object]]] = []

    async def load(self) -> Mapping[str, Debt]:
        return {debt.id: debt for debt in await self.loom.memory.owed.every()}

    def row(self, item: Debt, width: int) -> Content:
        side = line("I owe", "$warning", 6) if item.by_me else line("Owed", "$accent", 6)
        timing = line(item.timing(self._now), "$error" if item.overdue else "dim")
        who = line(item.person, width=min(16, width // 5))
        room = width - side.cell_length - who.cell_length - timing.cell_length - 2
        return Content.assemble(side, who, " ", line(item.titled, width=room), " ", timing)

    def blocks(self, item: Debt) -> list[Block]:
        now, person = self._now, item.person or "yourself"
        who = f"You {item.how} {person}" if item.in_my_words else f"{person} {item.how} you"
        if item.times > 1:
            who = f"{person} {item.how}" if item.by_me else f"You {item.how}"
        found = [Block(shown(f"“{item.text}”"), "Words"), Block(line(f"{who}, on {day(item.since, now)}"), "Who")]
        if item.subject:
            found.append(Block(line(item.subject), "Subject"))
        if item.due:
            found.append(Block(line(f"{item.due:%a} {moment(item.due, now)}", "$error" * item.overdue), "Due"))
        if item.doubt:
            found.append(Block(shown(item.doubt.told(now), "$warning"), "Settled?"))
        return found

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action == "undo" or self.item is not None

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        event.stop()
        if debt := self.item:
            self.post_message(ThreadRequested(debt.sources[0].record) if debt.subject else ItemRequested(debt.id))

    def action_finish(self) -> None:
        self._end(self.loom.memory.owed.finish, "Done")

    def action_drop(self) -> None:
        self._end(self.loom.memory.owed.drop, "Dropped")

    def action_move(self) -> None:
        def move(typed: str | None) -> None:
            if typed and debt:
                self._undoing.append(partial(self.loom.memory.owed.move, debt.id, debt.due))
                due = self._date(typed)
                self.change(self.loom.memory.owed.move(debt.id, due), f"Now due on {moment(due, self._now)}.")

        if debt := self.item:
            question = Ask("New date", "Nobody is told.", placeholder="friday, 9 March, in 3 days", check=self._date)
            self.app.push_screen(question, move)

    def action_undo(self) -> None:
        if self._undoing:
            self.change(self._undoing.pop()(), "Undone.")
        else:
            self.say("Nothing to undo here.")

    def _end(self, ruling: Callable[[str], Awaitable[list[Snapshot]]], done: str) -> None:
        async def end(debt: Debt) -> None:
            self._undoing.append(partial(self.loom.memory.claims.restore, await ruling(debt.id)))

        if debt := self.item:
            self.change(end(debt), f"{done}: “{one_line(debt.text, 40)}”. {key_for(self, 'owed.undo')} undoes it.")

    def _date(self, typed: str) -> datetime:
        return parse_time(typed, self._now, default=END_OF_DAY)

    @property
    def _now(self) -> datetime:
        return self.loom.settings.clock.now()
