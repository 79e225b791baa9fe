"""The screen of people and projects."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from loomtui.domain.entities import Entity
from loomtui.domain.times import day
from loomtui.loom import Loom
from loomtui.office.people import Acquaintance
from loomtui.tui.widgets.dialogs import Ask, Choose
from loomtui.tui.widgets.keys import key_for
from loomtui.tui.widgets.messages import ItemRequested, MailRequested
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line
from loomtui.tui.widgets.work import attempt, follow

_EMPTY = "Nobody yet. People appear here from your mail, calendars and contacts."


class PeopleScreen(Page):
    TITLE = "People and projects"
    BINDINGS = [
        Binding("slash", "find", "Find", id="people.find"),
        Binding("w", "write", "Write", tooltip="Write them a mail", id="people.write"),
        Binding("a", "alias", "Add an alias", id="people.alias"),
        Binding("m", "merge", "Merge into another", id="people.merge"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._entities: dict[str, Entity] = {}
        self._known: dict[str, Acquaintance] = {}
        self._wanted = ""
        self._rows = RowList(self._draw)

    def compose_body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        follow(self, self.loom, self._reload)

    async def _reload(self) -> None:
        self._known = {one.entity.id: one for one in await self.loom.people.every()}
        self._entities = {id: one.entity for id, one in self._known.items()}
        self._list()

    def _list(self) -> None:
        wanted = self._wanted.casefold()
        rows = [id for id, one in self._entities.items() if wanted in " ".join((one.name, *one.aliases)).casefold()]
        empty = f"Nobody is called that. {key_for(self, 'people.find')} looks again." if wanted else _EMPTY
        self._rows.set_rows(rows, empty=Content.styled(empty, "dim"))
        self.refresh_bindings()

    def _draw(self, id: str, width: int) -> Content:
        known, entity = self._known[id], self._entities[id]
        others = [name for name in entity.aliases if "@" not in name]
        also = ", ".join([*(name for name in entity.addresses if name != entity.name), *others])
        owed = {"I owe": known.i_owe, "owes me": known.owes_me}
        last = day(known.last_contact, self.loom.settings.clock.now()) if known.last_contact else ""
        return Content.assemble(
            line(entity.name, width=19),
            " ",
            line("project" if entity.kind == "project" else also, "dim", min(44, width - 47)),
            " ",
            line(", ".join(f"{words} {number}" for words, number in owed.items() if number), "$warning", 20),
            line(last, "dim"),
        )

    def action_find(self) -> None:
        def find(typed: str | None) -> None:
            self._wanted = typed or ""
            self._list()

        self.app.push_screen(Ask("Find", placeholder="part of a name or an address"), find)

    def action_write(self) -> None:
        self.post_message(MailRequested(to=tuple(self._entities[self._rows.current or ""].addresses[:1])))

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        self.app.post_message(ItemRequested(event.key))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in ("alias", "merge", "write") or bool(self._rows.rows)

    def action_alias(self) -> None:
        async def ask(entity: Entity) -> None:
            if alias := await self.app.push_screen_wait(Ask(f"Another name or address for {entity.name}")):
                await self.loom.memory.people.add_alias(entity.id, alias)

        attempt(self, ask(self._entities[self._rows.current or ""]))

    def action_merge(self) -> None:
        async def ask(entity: Entity) -> None:
            others = {
                id: f"{other.name}  {' '.join(other.addresses)}"
                for id, other in self._entities.items()
                if other.kind == entity.kind
            }
            del others[entity.id]
            if not others:
                self.notify(f"There is no other {entity.kind} to merge with.")
            elif into := await self.app.push_screen_wait(Choose(f"{entity.name} is the same as", others)):
                await self.loom.memory.people.merge(entity.id, into)

        attempt(self, ask(self._entities[self._rows.current or ""]))
