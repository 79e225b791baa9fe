"""The screens of one person and of one meeting. Every line that has a mark opens."""

from contextlib import suppress

from textual.app import ComposeResult
from textual.binding import Binding

from loomtui.domain.errors import NotFound
from loomtui.domain.ids import IdKind
from loomtui.domain.records import Record
from loomtui.loom import Loom
from loomtui.memory.rulings import Snapshot
from loomtui.office.pages import Dealings, MeetingPage, PersonPage
from loomtui.tui.calendar import changes
from loomtui.tui.people.drawing import meeting_blocks, person_blocks
from loomtui.tui.widgets.details import Block, Details
from loomtui.tui.widgets.dialogs import Ask
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.messages import ItemRequested, MailRequested, ThreadRequested
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.text import line
from loomtui.tui.widgets.work import attempt, follow


class _DealingsScreen(Page):
    """What the two share: lines to open, notes to raise, and ticking things off."""

    BINDINGS = [
        Binding("n", "note", "Note to raise", id="dealings.note"),
        Binding("x", "done", "Done", tooltip="It was raised, or it is no longer owed", id="dealings.done"),
        Binding("u", "undo", "Undo", show=False, id="dealings.undo"),
    ]

    def __init__(self, loom: Loom, id: str, title: str, dealings: Dealings) -> None:
        super().__init__(loom)
        self.title = title
        self._about = id
        self._dealings = dealings
        self._details = Details()
        self._undoable: list[list[Snapshot]] = []

    def compose_body(self) -> ComposeResult:
        yield self._details

    def on_mount(self) -> None:
        follow(self, self.loom, self._reload)

    async def read(self) -> list[Block]:
        """Reads the page afresh, and keeps its dealings."""
        raise NotImplementedError

    async def _reload(self) -> None:
        try:
            blocks = await self.read()
        except NotFound as error:  # It was cancelled or forgotten while it was open.
            blocks = [Block(line(str(error), "dim"))]
        if blocks != self._details.blocks:
            self._details.show(blocks, keep_place=True)

    def on_details_followed(self, event: Details.Followed) -> None:
        event.stop()
        is_mail = any(thread.id == event.link for thread in self._dealings.threads)
        self.post_message(ThreadRequested(event.link) if is_mail else ItemRequested(event.link))

    def action_note(self) -> None:
        async def ask() -> None:
            if text := await self.app.push_screen_wait(Ask(f"To raise: {self.title}")):
                await self.loom.people.note_to_raise(self._about, text)

        attempt(self, ask())

    def action_done(self) -> None:
        async def finish(id: str) -> None:
            if any(debt.id == id for debt in self._dealings.owed):
                self._undoable.append(await self.loom.memory.owed.finish(id))
            else:
                self._undoable.append(await self.loom.memory.claims.snapshot(id))
                await self.loom.memory.claims.finish(id)
            self.notify(f"Done. {key_for(self, 'dealings.undo')} undoes it.")

        id = self._details.link
        if id in [one.id for one in self._dealings.to_raise] + [one.id for one in self._dealings.owed] and id:
            attempt(self, finish(id))
        else:
            self.notify("First move to something that is owed, or to raise.")

    def action_undo(self) -> None:
        if self._undoable:
            attempt(self, self.loom.memory.claims.restore(self._undoable.pop()))


class PersonScreen(_DealingsScreen):
    BINDINGS = [
        Binding("w", "write", "Write", tooltip="Write them a mail", id="person.write"),
        Binding("m", "meet", "Meet", tooltip="A new event with them", id="person.meet"),
    ]

    def __init__(self, loom: Loom, page: PersonPage) -> None:
        super().__init__(loom, page.entity.id, page.entity.name, page.dealings)
        self._page = page

    async def read(self) -> list[Block]:
        self._page = await self.loom.people.page(self._about)
        self._dealings = self._page.dealings
        nothing = [Block(line("Nothing more is known of them yet.", "dim"))]
        return person_blocks(self._page, self.loom.settings.clock.now()) or nothing

    def action_write(self) -> None:
        self.post_message(MailRequested(to=tuple(self._page.addresses[:1])))

    def action_meet(self) -> None:
        attempt(self, changes.add_event(self, self.loom, guests=next(iter(self._page.addresses), "")))


class MeetingScreen(_DealingsScreen):
    BINDINGS = [
        Binding("e,m", "move", "Move", id="meeting.move"),
        Binding("D,delete", "cancel", "Cancel", tooltip="Cancel it, or decline it", id="meeting.cancel"),
        Binding("w", "write", "Write", tooltip="Write to everyone in it", id="meeting.write"),
    ]

    def __init__(self, loom: Loom, page: MeetingPage) -> None:
        super().__init__(loom, page.event.id, page.event.title, page.dealings)
        self._page = page

    async def read(self) -> list[Block]:
        self._page = await self.loom.people.meeting(self._about)
        self._dealings = self._page.dealings
        return meeting_blocks(self._page, self.loom.settings.clock.now())

    def action_move(self) -> None:
        attempt(self, changes.move_event(self, self.loom, self._page.event))

    def action_cancel(self) -> None:
        attempt(self, changes.cancel_event(self, self.loom, self._page.event))

    def action_write(self) -> None:
        everyone = tuple(guest.address for guest in self._page.guests)
        self.post_message(MailRequested(to=everyone, subject=self._page.event.title))


async def own_page(loom: Loom, id: str) -> Page | None:
    """The screen of this person or meeting. Anything else, such as a cancelled event, is shown in the memory pane."""
    if IdKind.ENTITY.owns(id):
        person = await loom.people.page(id)
        return PersonScreen(loom, person) if person.entity.kind == "person" else None
    record = (await loom.memory.browse.fetch([id])).get(id)
    if isinstance(record, Record) and record.event:
        with suppress(NotFound):
            return MeetingScreen(loom, await loom.people.meeting(id))
    return None
