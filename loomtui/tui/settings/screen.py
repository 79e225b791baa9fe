"""Changes `config.toml` one value at a time. Its comments and layout stay."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.content import Content
from textual.widgets import Static

from loomtui.domain.errors import BadInput, LoomError
from loomtui.loom import Loom
from loomtui.tui.places import PLACES
from loomtui.tui.settings.rows import SETTINGS, as_text, from_text, value_of
from loomtui.tui.widgets.dialogs import Ask, Choose
from loomtui.tui.widgets.editor import edit_file
from loomtui.tui.widgets.messages import SettingsChanged
from loomtui.tui.widgets.page import Page
from loomtui.tui.widgets.rows import RowList
from loomtui.tui.widgets.text import line, shown
from loomtui.tui.widgets.work import attempt


class SettingsScreen(Page):
    TITLE = "Settings"
    DEFAULT_CSS = "SettingsScreen #about { height: 4; border-top: solid $pane-border; }"
    BINDINGS = [Binding("ctrl+o,e", "edit_file", "Edit the whole file", id="settings.edit_file")]

    def __init__(self, loom: Loom, change: str | None = None) -> None:
        super().__init__(loom)
        self._first = change
        self._rows = RowList(self._draw, verb="Change")

    def compose_body(self) -> ComposeResult:
        yield self._rows
        yield Static(id="about")

    def on_mount(self) -> None:
        self._rows.set_rows(list(SETTINGS), at=self._first)
        if self._first:
            attempt(self, self._change(self._first))

    def _draw(self, key: str, width: int) -> Content:
        value = as_text(value_of(self.loom.settings.config, key))
        return Content.assemble(
            line(SETTINGS[key].label, width=26), line(value or SETTINGS[key].unset, "$primary" if value else "dim")
        )

    def on_row_list_moved(self, event: RowList.Moved) -> None:
        if event.key:
            where = shown(f"\n{event.key} in {self.loom.settings.paths.config}", "dim")
            self.query_one("#about", Static).update(shown(SETTINGS[event.key].help) + where)

    def on_row_list_opened(self, event: RowList.Opened) -> None:
        attempt(self, self._change(event.key))

    async def _change(self, key: str) -> None:
        settings, setting, ask = self.loom.settings, SETTINGS[key], self.app.push_screen_wait
        value = value_of(settings.config, key)
        if key == "model.name":
            await ask(PLACES["setup"].build(self.loom))
        elif isinstance(value, bool):
            settings.update({key: not value})
        elif choices := setting.choices or self._choices(key):
            if chosen := await ask(Choose(setting.label, {name: name for name in choices}, current=value)):
                settings.update({key: chosen})
        else:
            # Saving is the check: a value that the config refuses leaves the dialog open, with the reason.
            def save(typed: str) -> None:
                try:
                    settings.update({key: from_text(typed, value)})
                except LoomError as error:  # Its place in the file says nothing to someone who typed it here.
                    raise BadInput(str(error).rpartition(f"key {key}: ")[2]) from None

            await ask(Ask(setting.label, setting.help, value=as_text(value), check=save))
        self._changed()

    def _choices(self, key: str) -> list[str]:
        if key == "app.theme":
            return sorted(self.app.available_themes, key=lambda name: (not name.startswith(("loom", "term")), name))
        return list(self.loom.strategies.files.names()) if key == "chat.strategy" else []

    def action_edit_file(self) -> None:
        async def edit() -> None:
            edit_file(self.app, self.loom.settings.paths.config)
            self.loom.settings.reload()
            self._changed()

        attempt(self, edit())

    def _changed(self) -> None:
        self._rows.refresh()
        self.app.post_message(SettingsChanged())
