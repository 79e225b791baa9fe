"""The screen of people and projects."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content

from loomtui.domain.entities import Entity
from loomtui.domain.text import count
from loomtui.loom import Loom
from loomtui.tui.widgets.dialogs import Ask, Choose
from loomtui.tui.widgets.messages import ItemRequested
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line
from loomtui.tui.widgets.work import attempt, follow

_EMPTY = "Nobody yet. People and projects appear as claims name them; in the memory pane, w adds one to a claim."


class PeopleScreen(Page):
    TITLE = "People and projects"
    BINDINGS = [
        Binding("a", "alias", "Add an alias", id="people.alias"),
        Binding("m", "merge", "Merge into another", id="people.merge"),
    ]

    def __init__(self, loom: Loom) -> None:
        super().__init__(loom)
        self._entities: dict[str, Entity] = {}
        self._rows = RowList(self._draw)

    def compose_body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        follow(self, self.loom, self._reload)

    async def _reload(self) -> None:
        self._entities = {entity.id: entity for entity in await self.loom.memory.people.every()}
        self._rows.set_rows(list(self._entities), empty=Content.styled(_EMPTY, "dim"))
        self.refresh_bindings()

    def _draw(self, id: str, width: int) -> Content:
        entity = self._entities[id]
        return Content.assemble(
            line(entity.kind, "$secondary", 9),
            line(entity.name, width=28),
            line(count(entity.claims, "claim"), "dim", 12),
            line(f"also {', '.join(entity.aliases)}" if entity.aliases else "", "dim"),
        )

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        self.app.post_message(ItemRequested(event.key))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool | None:
        return action not in ("alias", "merge") or bool(self._entities)

    def action_alias(self) -> None:
        async def ask(entity: Entity) -> None:
            if alias := await self.app.push_screen_wait(Ask(f"Another name or address for {entity.name}")):
                await self.loom.memory.people.add_alias(entity.id, alias)

        attempt(self, ask(self._entities[self._rows.current or ""]))

    def action_merge(self) -> None:
        async def ask(entity: Entity) -> None:
            others = {id: other.name for id, other in self._entities.items() if other.kind == entity.kind}
            del others[entity.id]
            if not others:
                self.notify(f"There is no other {entity.kind} to merge with.")
            elif into := await self.app.push_screen_wait(Choose(f"{entity.name} is the same as", others)):
                await self.loom.memory.people.merge(entity.id, into)

        attempt(self, ask(self._entities[self._rows.current or ""]))
