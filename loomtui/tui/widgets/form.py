"""A dialog of a few labelled lines."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal
from textual.screen import Screen
from textual.suggester import Suggester
from textual.widgets import Input, Label

from loomtui.domain.errors import LoomError
from loomtui.domain.text import inert
from loomtui.tui.widgets.dialogs import Dialog
from loomtui.tui.widgets.text import line
from loomtui.tui.widgets.work import attempt

T = TypeVar("T")


class Field(Horizontal):
    """One labelled line."""

    DEFAULT_CSS = "Field { height: 1; & > Label { width: 9; } & > Input { width: 1fr; } }"

    def __init__(self, label: str, value: str = "", hint: str = "", suggester: Suggester | None = None) -> None:
        self.box = Input(inert(value), hint, suggester=suggester, select_on_focus=False, compact=True)
        super().__init__(Label(line(label, "dim")), self.box)

    @property
    def value(self) -> str:
        return self.box.value.strip()

    async def complete(self) -> bool:
        """Returns whether that changed it."""
        box = self.box
        whole = await box.suggester.get_suggestion(box.value) if box.suggester and box.value else None
        if whole is None or whole == box.value:
            return False
        box.value = inert(whole)
        box.action_end()
        return True


async def complete_or_move_on(screen: Screen[Any]) -> None:
    """What Tab does."""
    field = screen.focused.parent if screen.focused else None
    if not (isinstance(field, Field) and await field.complete()):
        screen.focus_next()


class Form(Dialog[T]):
    """It answers with what `submit` gives. If that raises a `LoomError`, the form stays open and shows it."""

    BINDINGS = [
        Binding("enter", "submit", "OK", id="form.ok", priority=True),
        Binding("tab", "advance", "Complete, or next field", id="form.next", priority=True),
        Binding("down", "app.focus_next", show=False, priority=True),
        Binding("shift+tab,up", "app.focus_previous", "Previous field", show=False, id="form.previous", priority=True),
    ]

    def __init__(
        self, title: str, fields: Mapping[str, Field], submit: Callable[[], Awaitable[T]], note: str = ""
    ) -> None:
        super().__init__(title, note)
        self._fields = fields
        self._submit = submit
        self._busy = False

    def compose_body(self) -> ComposeResult:
        yield from self._fields.values()

    async def action_advance(self) -> None:
        await complete_or_move_on(self)

    def action_submit(self) -> None:
        async def submit() -> None:
            try:
                self.dismiss(await self._submit())
            except LoomError as error:
                self.complain(str(error))
                self._busy = False

        if not self._busy:
            self._busy = True
            attempt(self, submit())
